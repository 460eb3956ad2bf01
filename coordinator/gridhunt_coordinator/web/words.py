from gridhunt_coordinator.results.words import outcome as outcome
from gridhunt_coordinator.results.words import short as short
