"""What a join's goals are worth: the chance that their name ends up in whole rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from math import prod

from adhoc.engine.query.goals import Goal, WantedName
from adhoc.model.demand import Demand, NameQuery

BEST_OPEN = 0.15  # the worth of the side whose new names pay best; the others are scaled to it
NEW_NAME = 0.25  # the share of an open search's facts that are about a name not met yet
WHOLE_ROW = 0.2  # the worth of a name that all sides have, which can only get more rows
FIRST_RATE, FIRST_TRIALS = 0.5, 4  # the guess at a side's rate, and the trials that it counts for
ROWS_POWER = 0.5  # under 1, so that the few largest names do not take all the time
FEW = 5  # names
PATIENCE = 3.0  # the passages read in vain that halve the chance of a fact
GIVEN_UP = 0.05  # of that chance, once nothing promising is left


class JoinWorths:
    """`offered` has the names that each query has given so far, with their numbers of rows.

    `is_spent` tells whether a goal has nothing promising left to search for or read.
    """

    def __init__(
        self, offered: Mapping[NameQuery, Mapping[str, int]], is_spent: Callable[[Goal], bool]
    ) -> None:
        self._offered, self._is_spent = offered, is_spent
        self._givers: defaultdict[WantedName, set[NameQuery]] = defaultdict(set)
        self._spellings: defaultdict[WantedName, set[tuple[NameQuery, str]]] = defaultdict(set)
        """Those that a relation gives. The names of a user's list all count alike."""
        self._uses: defaultdict[Goal, list[tuple[Demand, str]]] = defaultdict(list)
        self._open: list[tuple[Demand, Goal]] = []
        self._rates: dict[str, float] = {}
        self._scale = 1.0

    def add_open(self, demand: Demand, goal: Goal) -> None:
        """For a side that also looks for facts about anyone."""
        self._open.append((demand, goal))

    def add(self, demand: Demand, column: str, text: str, goal: Goal) -> None:
        """For the goal of a name that another side has given under this spelling."""
        assert goal.name
        givers = self._givers[goal.name]
        givers.update(query for query, names in self._offered.items() if text in names)
        for query in givers:
            if query.grows:
                self._spellings[goal.name].add((query, text))
        if not any(each is demand and own == column for each, own in self._uses[goal]):
            self._uses[goal].append((demand, column))
        for own in goal.name.goals:
            if not (own.topics or own.detail) and any(_gives(query, own) for query in givers):
                own.note_fact()

    def worth(self, goal: Goal) -> float:
        """Of a name's goal."""
        return max(self._worth(demand, column, goal) for demand, column in self._uses[goal])

    def review(self) -> dict[Goal, float]:
        """Learns from the names tried so far, and gives the worths that follow from that."""
        if not self._open:
            goals = (goal for name in self._spellings for goal in name.goals if goal in self._uses)
            return {goal: self.worth(goal) for goal in goals}
        self._rates = self._learned_rates()
        chances: defaultdict[Goal, float] = defaultdict(float)
        for demand, goal in self._open:
            chances[goal] = max(chances[goal], NEW_NAME * self._chance_of_new_name(demand))
        self._scale = BEST_OPEN / max(chances.values())
        worths = {goal: self._scale * chance for goal, chance in chances.items()}
        return worths | {goal: self.worth(goal) for goal in self._uses}

    def _learned_rates(self) -> dict[str, float]:
        """Until enough names are tried, a side that has given few is taken to have few."""
        given = {q.origin[0]: len(names) + FEW for q, names in self._offered.items() if q.origin}
        guesses = {side: FIRST_RATE * count / max(given.values()) for side, count in given.items()}
        outcomes: dict[str, list[bool]] = {side: [] for side in given}
        for goal in (each for each in self._uses if each.was_tried):
            outcomes.setdefault(goal.relation.name, []).append(goal.found)
        return {
            side: (sum(own) + guesses.get(side, FIRST_RATE) * FIRST_TRIALS)
            / (len(own) + FIRST_TRIALS)
            for side, own in outcomes.items()
        }

    def _chance_of_new_name(self, demand: Demand) -> float:
        """That all the other sides have facts about it."""
        origins = {query.origin for query in demand.name_queries}
        return prod(self._rate(origin[0] if origin else "") for origin in origins)

    def _worth(self, demand: Demand, column: str, goal: Goal) -> float:
        assert goal.name
        sides = [query for query in demand.name_queries if query.column == column]
        lacking = [query for query in sides if query not in self._givers[goal.name]]
        if not (demand.open and any(query.grows for query in sides)):
            # It follows other sides, so its fact fills a cell in each of the name's rows.
            given = 1 - len(lacking) / len(sides)
            return given**2 * float(self._rows(goal.name, sides) ** ROWS_POWER)
        if goal.found and not lacking:
            return WHOLE_ROW
        others = [self._chance_from(query, goal.name) for query in lacking]
        own = 1.0 if goal.found else self._rate(goal.relation.name)
        # The side that is likeliest to fail goes first, since its failure saves the others' work.
        turn = min([own, *others]) / own
        return min(self._scale * own * prod(others) * turn, 1.0)

    def _rows(self, name: WantedName, sides: Collection[NameQuery]) -> int:
        spellings = self._spellings.get(name, ())
        counts = (self._offered[query].get(text, 1) for query, text in spellings if query in sides)
        return max(counts, default=1)

    def _rate(self, relation: str) -> float:
        """The share of the names tried that have a fact."""
        return self._rates.get(relation, FIRST_RATE)

    def _chance_from(self, query: NameQuery, name: WantedName) -> float:
        """That a side which does not give a name yet will come to."""
        rate = self._rate(query.origin[0] if query.origin else "")
        goal = next((each for each in name.goals if _gives(query, each)), None)
        if goal is None or goal.found:
            return rate
        return rate * (GIVEN_UP if self._is_spent(goal) else 1 / (1 + goal.spent / PATIENCE))


def _gives(query: NameQuery, goal: Goal) -> bool:
    """Whether the query's names are those of the facts that the goal looks for."""
    return any(query.origin == (goal.relation.name, column) for column in goal.columns)
