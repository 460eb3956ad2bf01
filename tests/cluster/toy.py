"""A proof with no search in it: a table, then a row of numbered pieces. It stands in for the proof of `sums`."""

from gridhunt_plans.protocol import Decision, FlawedProof, Goal, Part

PIECES = 4
FORMULA = 1000
OPTIMUM = 57
BEST = [0, 2, 1, 3, 4, 6, 7, 5, 8]  # on 3x3
POOR = [0, 8, 4, 1, 2, 5, 7, 6, 3]  # worth 36


class ProofPlan:
    warm_up = 0

    def __init__(self, request):
        pass

    def decide(self, memo, closed, situation):
        if "row" in closed:
            bound = closed["row"].bound
            return Decision("over", done=True, bound=bound, evidence=["row"], share=1)
        goals = []
        if memo is None:
            goals = [Goal("table", "sums.exact", {"table": 1}, reusable=True)]
        elif "table" in closed:
            parts = [Part([2 * i, 2 * i + 2], 1 / PIECES, f"piece {i}") for i in range(PIECES)]
            goals = [Goal("row", "sums.exact", {"table": closed["table"].data}, parts, exact=True, weight=1)]
        return Decision("going", goals, bound=FORMULA, share=0)


class ProofChecker:
    version = "toy"

    def conclude(self, problem, evidence):
        if not evidence:
            return FORMULA
        jobs = evidence[0].jobs
        if sorted(n for job in jobs for n in range(*job.scope)) != list(range(2 * PIECES)):
            raise FlawedProof("its jobs do not cover the row")
        return max(job.bound for job in jobs)
