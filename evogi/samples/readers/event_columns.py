"""Whether a header is that of an event log, and which of its columns hold what."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from evogi.errors import InputError
from evogi.samples.origin import Choices
from evogi.samples.readers.labels import LABEL_NAMES, OUTCOME_NAMES, STRING_NAMES, is_label, named, plain_name
from evogi.samples.readers.reading import is_none
from evogi.samples.readers.rows import Request
from evogi.samples.readers.source import place, quote
from evogi.samples.readers.times import is_date, is_time

log = logging.getLogger(__name__)

# Each list is in order of preference, and spelt as `plain_name` does.
CASES = (
    "caseconceptname", "caseid", "case", "caseidentifier", "casenumber", "caseno", "casenr", "casekey", "casename",
    "traceid", "processinstanceid", "processinstance", "instanceid", "sessionid", "session",
)  # fmt: skip
EVENTS = ("conceptname", "activity", "activityname", "eventconceptname", "eventname", "eventtype", "event", "action")
LOOSE_CASES = ("trace", "run", "id")
LOOSE_EVENTS = ("task", "taskname", "operation", "activityid", "activitycode", "input", "request", "command", "symbol")
"""Tables of whole strings have these names too."""
TIMES = (
    "timetimestamp", "timestamp", "eventtimestamp", "eventtime", "datetime", "time", "ts", "date", "eventdate",
    "completetimestamp", "completetime", "endtimestamp", "endtime", "enddate", "starttimestamp", "starttime",
    "startdate", "createdat", "timestampms", "timems", "epoch", "unixtime",
)  # fmt: skip
STEPS = ("step", "stepnumber", "stepno", "position", "seq", "seqno", "sequencenumber", "eventindex", "t")
OUTPUTS = ("output", "response", "reply")
TRANSITIONS = ("lifecycletransition", "eventlifecycletransition", "lifecycle", "transition")
LABELS = ("label", "caselabel", "casepdcispos", "class", "caseclass", "accepted")
LONGEST_NAME = 200
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")
"""As in `Timestamp (UTC)`."""
_CLOCK = re.compile(r"\d\d?:[\d:.,]+ ?[AaPp.Mm]*")
_TIME_NAME = re.compile(r"time|date(?![a-z])|stamp|epoch|zeit|datum|(?<![a-z])(?:ts|at)$")
_TIME_WORD = re.compile("date|day|time|clock")
_EPOCH = re.compile(r"1\d{9}(?:\d{3}){0,3}(?:[.,]\d+)?")
"""Seconds to nanoseconds, from 2001 to 2033."""
_DURATION = re.compile("duration|elapsed|wait|spent")
_DETAIL = re.compile(r"(?:org)?(?:resource|role|group)(?:id)?|costs?|amount|event(?:id|no|number)|unnamed0|index")
"""What logs say of an event, and never its case."""
_IDENTIFIER = re.compile(r".+(?:id|no|nr|number|key)")


class Roles(NamedTuple):
    """The column of each kind, from 0."""

    event: int
    case: int | None
    date: int | None
    """Where the date and the time of day have a column each."""
    time: int | None
    output: int | None
    label: int | None
    transition: int | None


@dataclass(frozen=True)
class Head:
    """A row that may be the header of a log."""

    request: Request
    names: Sequence[str]
    read_rows: Callable[[], Sequence[Sequence[str]]]
    """Some of the rows below it. Most headers are no log's by their names alone, and then this is never called."""

    def is_log(self) -> bool:
        """Whether it is, by its names."""
        reading, earlier = self.request.reading, self.request.earlier
        if reading.string_column is not None and reading.event_column is None and reading.case_column is None:
            return False
        if self._find([reading.case_column, reading.event_column, reading.time_column]) is not None:
            return True
        case, event = self._find([earlier.case_column, *CASES]), self._find([earlier.event_column, *EVENTS])
        timed = self._find([earlier.time_column, *TIMES, *STEPS]) is not None
        if event is not None and case is not None:
            if earlier.event_column or not named(self.names, STRING_NAMES):
                return True
            return self._repeats(case) and (timed or not self._has_strings_and_labels())
        if earlier.event_column and (event is not None or case is not None) and self._spelt() is not None:
            return True
        loose = self._find(LOOSE_CASES) if case is None else case
        if loose is not None and (column := self._find([*EVENTS, *LOOSE_EVENTS])) is not None and self._repeats(loose):
            if self._has_strings_and_labels():
                return timed and self._find(["label"]) is None
            return event is not None or not self._are_strings(column)
        # Here a name is lacking. The message will ask for it.
        named_one = event is not None or case is not None
        return named_one and timed and not named(self.names, (*STRING_NAMES, *LABEL_NAMES))

    def names_case_and_event(self) -> bool:
        return self._find(CASES) is not None and self._find(EVENTS) is not None

    def holds_known_events(self) -> bool:
        """Whether a column holds the trained model's symbols, beside one of dates or where the training log had it."""
        earlier = self.request.earlier.event_column
        if not earlier or (event := self._spelt()) is None:
            return False
        return bool(self._dated([])) or (len(self.names) > 1 and earlier == str(event + 1))

    def roles(self) -> Roles:
        reading, earlier = self.request.reading, self.request.earlier
        event = self._column("event_column", [earlier.event_column, *EVENTS, *LOOSE_EVENTS], [])
        if (event := self._spelt() if event is None else event) is None:
            raise InputError(f"no column is known to name the events; {self._header}. Give event_column=.")
        case = self._column("case_column", [earlier.case_column, *CASES], [event])
        asks_labels = self.request.has_own_labels or not is_none(reading.label_column or "none")
        has_outputs = not asks_labels and (earlier.outputs or self.request.alphabet is None)
        output = self._column("output_column", [earlier.output_column, *OUTPUTS] if has_outputs else [], [event, case])
        labels = (*LABELS, *OUTCOME_NAMES, *LABEL_NAMES) if self.request.has_own_labels else LABELS
        label = self._column("label_column", [earlier.label_column, *labels], [event, case, output])
        date, time = self._times([event, case, output, label])
        transition = self._find(TRANSITIONS, [event, case, output, label])
        if case is None and not is_none(reading.case_column):
            case = self._unnamed_case([event, date, time, output, label, transition])
        return Roles(event, case, date, time, output, label if output is None else None, transition)

    def choices(self, roles: Roles) -> Choices:
        def name(column: int | None) -> str | None:
            return None if column is None else self.names[column].strip() or str(column + 1)

        time = "+".join(filter(None, (name(roles.date), name(roles.time))))
        return Choices(
            label_column=name(roles.label),
            output_column=name(roles.output),
            case_column=name(roles.case) or "none",
            event_column=name(roles.event),
            time_column=time or ("none" if is_none(self._given("time_column")) else None),
        )

    @property
    def _header(self) -> str:
        return f"the header is {', '.join(map(quote, self.names[:12]))}" if any(self.names) else "there is no header"

    def _given(self, option: str) -> str | int | None:
        """The option's value. A number, or none, holds for a later file that has no better."""
        given, earlier = getattr(self.request.reading, option), getattr(self.request.earlier, option)
        inherits = (not any(self.names) and str(earlier).isdigit()) or (option == "time_column" and is_none(earlier))
        return earlier if given is None and inherits else given

    def _column(self, option: str, known: Sequence[str | None], taken: Sequence[int | None]) -> int | None:
        if (given := self._given(option)) is None:
            return self._find(known, taken)
        if is_none(given):
            return None
        if (column := self._named(option, str(given))) in taken:
            raise InputError(f"{option}={given} names a column that has another use; {self._header}.")
        return column

    def _named(self, option: str, name: str) -> int:
        if (column := self._find([name])) is not None:
            return column
        if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise InputError(f"{option}={name} is none of the {len(self.names)} columns; {self._header}.")

    def _find(self, known: Sequence[str | int | None], taken: Sequence[int | None] = ()) -> int | None:
        """The column with the first of the `known` names. A number and `none` are no names."""
        for name in known:
            if isinstance(name, str) and not name.isdecimal() and not is_none(name):
                found = [i for i in self._by_name.get(_plain(name), ()) if i not in taken]
                if found:
                    return next((i for i in found if self.names[i].strip() == name), found[0])
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        columns = defaultdict(list)
        for i, name in enumerate(self.names):
            if 0 < len(name) <= LONGEST_NAME:
                columns[_plain(name)].append(i)
                if (bare := _UNIT.sub("", name)) != name:
                    columns[_plain(bare)].append(i)
        return columns

    def _times(self, taken: list[int | None]) -> tuple[int | None, int | None]:
        """The column of dates, if they stand apart, and that of times."""
        given, earlier = self._given("time_column"), self.request.earlier.time_column
        halves = str(given or earlier).split("+")
        are_there = given is not None or not any(self.names) or all(self._find([half]) is not None for half in halves)
        if len(halves) == 2 and are_there and (given or earlier) not in self.names:
            return self._named("time_column", halves[0]), self._named("time_column", halves[1])
        time = self._column("time_column", [earlier if len(halves) == 1 else None, *TIMES], taken)
        if given is not None:
            return None, time
        dated = self._dated(taken)
        if pair := self._date_and_clock(time, dated, taken):
            return pair
        if time is not None:
            if not earlier:
                self._warn_of_finer_times(time, dated)
            return None, time
        if (step := self._find(STEPS, taken)) is not None and all(map(is_time, self._cells(step))):
            return None, step
        if len(dated) > 1:
            first, second = map(self._title, dated[:2])
            raise InputError(f"both {first} and {second} hold times. Give time_column=, or none for the file's order.")
        return None, dated[0] if dated else self._epochs(taken)

    def _warn_of_finer_times(self, time: int, dated: list[int]) -> None:
        """A column `date` may be the day of the whole case, and one called `time` a duration."""
        if not any(":" in cell or _EPOCH.fullmatch(cell) for cell in self._cells(time)):
            for other in [i for i in dated if ":" in self._cells(i)[0]][:1]:
                self._warn(
                    f"sorted the events by {self._title(time)}, though {self._title(other)} has times of day; "
                    "time_column= chooses."
                )

    def _epochs(self, taken: list[int | None]) -> int | None:
        """The column named like a time that counts from an epoch. One with only the name, or the counts, is a doubt."""
        free = [i for i, name in enumerate(self.names) if i not in taken and not _DURATION.search(name.lower())]
        free = [i for i in free if not _IDENTIFIER.fullmatch(_plain(self.names[i])) and len(set(self._cells(i))) > 1]
        counts = [i for i in free if all(map(_EPOCH.fullmatch, self._cells(i)))]
        timely = [i for i in free if _TIME_NAME.search(self.names[i].lower()) and re.search(r"\d", self._cells(i)[0])]
        if len(both := [i for i in counts if i in timely]) == 1:
            return both[0]
        for column in (*both, *timely, *counts)[:1]:
            advice = "To sort by it, give time_column=; if not, time_column=none."
            self._warn(f"kept the file's order, though {self._title(column)} may hold times. {advice}")
        return None

    def _title(self, column: int) -> str:
        return quote(self.names[column].strip() or f"column {column + 1}")

    def _warn(self, cause: str) -> None:
        log.warning("%s: %s", place(self.request.source.path), cause)

    def _date_and_clock(self, time: int | None, dated: list[int], taken: list[int | None]) -> tuple[int, int] | None:
        days = [i for i in dated if not any(":" in cell for cell in self._cells(i))]
        clocks = [i for i in dated if all(map(_CLOCK.fullmatch, self._cells(i)))]
        date = self._find(["date", "eventdate"], taken)
        if date is not None and time is not None and time != date:
            # Anything but a whole date or a count from an epoch says nothing without the date beside it.
            is_whole = time not in clocks and (
                time in dated or all(len(cell) >= 9 and cell[:9].isdecimal() for cell in self._cells(time))
            )
            return None if is_whole else (date, time)
        if days and clocks and (time is None or time in (*days, *clocks)):
            if time in clocks:
                return self._partner(time, days), time
            day = days[0] if time is None else time
            return day, self._partner(day, clocks)
        return None

    def _partner(self, column: int, others: list[int]) -> int:
        """`End Date` goes with `End Time`, and not with `Start Time`. Failing the names, the nearest does."""
        stems = {i: _TIME_WORD.sub("", _plain(self.names[i])) for i in (column, *others)}
        return min(others, key=lambda i: (stems[i] != stems[column], abs(i - column)))

    def _unnamed_case(self, taken: list[int | None]) -> int | None:
        """The one column left that is named like an id, such as `order_id`, and whose values recur."""
        earlier, names = self.request.earlier, list(map(_plain, self.names))
        free = [i for i, name in enumerate(names) if i not in taken and not _DETAIL.fullmatch(name) and self._cells(i)]
        if is_none(earlier.case_column) or (earlier.event_column and not free):
            return None
        if not earlier.event_column or len(free) > 1:
            free = [i for i in free if names[i] in LOOSE_CASES or _IDENTIFIER.fullmatch(names[i])]
        if len(found := [i for i in free if self._repeats(i)]) != 1:
            advice = "Give case_column=, or case_column=none if all the events are one case."
            raise InputError(f"no column is known to hold the case ids; {self._header}. {advice}")
        if names[found[0]] not in LOOSE_CASES:
            self._warn(f"took {self._title(found[0])} for the case ids; case_column= names another.")
        return found[0]

    @cached_property
    def _rows(self) -> Sequence[Sequence[str]]:
        return self.read_rows()

    def _cells(self, column: int) -> list[str]:
        return [cell for row in self._rows if column < len(row) and (cell := row[column].strip())]

    def _repeats(self, column: int) -> bool:
        return len(set(cells := self._cells(column))) < len(cells)

    def _dated(self, taken: Sequence[int | None]) -> list[int]:
        columns = (
            (i, self._cells(i)[:20])
            for i, name in enumerate(self.names)
            if i not in taken and not _DURATION.search(name.lower())
        )
        return [i for i, cells in columns if 2 * sum(map(is_date, cells)) > len(cells)]

    def _spelt(self) -> int | None:
        """The one column that holds the trained model's symbols."""
        known = set(self.request.alphabet or ())
        columns = (self._cells(i) for i in range(len(self.names)) if known)
        found = [i for i, cells in enumerate(columns) if 2 * sum(cell in known for cell in cells) > len(cells)]
        return found[0] if len(found) == 1 else None

    def _are_strings(self, column: int) -> bool:
        """Whether the cells are whole strings rather than names of events, which recur."""
        cells = self._cells(column)
        return len(cells) >= 20 and 2 * len(set(cells)) > len(cells)

    def _has_strings_and_labels(self) -> bool:
        labels = (self._cells(i) for i in named(self.names, LABEL_NAMES))
        return bool(named(self.names, STRING_NAMES)) and any(all(map(is_label, cells)) for cells in labels)


@lru_cache(1024)  # Each cell of each possible header is tried for each role.
def _plain(name: str) -> str:
    return plain_name(name) or name.strip()
