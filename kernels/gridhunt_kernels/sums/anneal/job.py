"""What a maximising and a minimising job share."""

from gridhunt_kernels.bits import random_state
from gridhunt_kernels.sums.anneal.layout import BLOCK, lay_out
from gridhunt_kernels.sums.record_search import RecordSearch
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs

SLICE = 0.05  # the most effort that one call of a kernel is given


class Job(RecordSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self.layout, self.state = lay_out(self.rules, self.board, len(self.prefix)), random_state(task.args.seed)
        # How much dearer a cell is to compute than on square paper, for a cell met along a random edge.
        self.cell_cost = max(1.0, float((self.layout.degree**2.0).sum() / max(1, self.layout.degree.sum()) / BLOCK))

    def between(self, low: float, high: float) -> float:
        """A random number whose logarithm is uniform."""
        return float(low * (high / low) ** self.random.random())
