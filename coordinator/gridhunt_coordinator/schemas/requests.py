"""Everything that changes a store, as messages to whoever owns it."""

import random
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store.progress import Progress
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.options import Cells
from gridhunt_plans.request import Named, SearchRequest

Action = Literal["pause", "resume", "cancel"]


def new_search_id(key: str | None = None) -> str:
    """The same key gives the same id."""
    return "".join(random.Random(key).choices("abcdefghjkmnpqrstuvwxyz23456789", k=6))


class Launch(BaseModel):
    do: Literal["launch"] = "launch"
    id: str = Field(default_factory=new_search_id)
    request: SearchRequest
    holder: str | None = None  # the search runs only while this is held; None detaches it


class LaunchCampaign(BaseModel):
    """It is answered with its searches' ids."""

    do: Literal["campaign"] = "campaign"
    id: str = Field(default_factory=new_search_id)
    campaign: Campaign
    holder: str | None = None  # with one, its boards run in turn


class Steer(BaseModel):
    do: Literal["steer"] = "steer"
    id: str
    action: Action
    holder: str | None = None
    sets_time: bool = False  # a resumed search then runs for `time` more seconds, or for None with no limit
    time: float | None = None


class Submit(Named):
    do: Literal["submit"] = "submit"
    order: Cells
    credit: Credit


class ImportProgress(BaseModel):
    do: Literal["import"] = "import"
    id: str = Field(default_factory=new_search_id)
    progress: Progress
    trust: bool = False  # its finished jobs count without being run again


Command = Annotated[Launch | LaunchCampaign | Steer | Submit | ImportProgress, Field(discriminator="do")]
