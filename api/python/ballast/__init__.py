"""A client for Ballast, and a mixin for freqtrade strategies. The guide is docs/brokers.md.

With no answer from the server, entries are denied and exits are allowed. Fills wait on disk until the server has them.
"""

from __future__ import annotations

import base64
import hashlib
import http.client
import importlib
import json
import logging
import os
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

__all__ = ["Answer", "BallastError", "BallastMixin", "Client", "Fill", "Unavailable"]

Number = Decimal | float
Side = Literal["buy", "sell"]
Direction = Literal["long", "short"]
Provenance = Literal["live", "paper", "backtest"]

_log = logging.getLogger("ballast")

# The wait before the first retry, in seconds. It doubles.
_FIRST_WAIT = 0.1
# Refusals of one request's content. Any other, such as an expired token, would meet the next request too.
_BAD_CONTENT = ("invalid_argument", "conflict", "too_large")


class BallastError(Exception):
    """A call failed. `code` is one of the API's error codes, and `field` names the argument at fault, if there is one."""

    def __init__(self, message: str, code: str, field: str = "") -> None:
        super().__init__(message)
        self.code, self.field = code, field


class Unavailable(BallastError):
    """No answer came in time. A write may have been stored all the same."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message, "unavailable")
        self.retry_after = retry_after


@dataclass(frozen=True)
class Fill:
    """One execution. `time` is the broker's, so that a fill which is sent late or twice is still the same fill."""

    fill_id: str
    symbol: str
    side: Side
    quantity: Number
    price: Number
    time: datetime
    fee: Number | None = None
    stop_loss: Number | None = None
    strategy_name: str | None = None
    reasoning: str | None = None
    client_order_id: str | None = None
    position_side: Direction | None = None
    multiplier: Number | None = None
    rate: Number | None = None


@dataclass(frozen=True)
class Answer:
    """The answer to an order. It is true only if the order may be placed. `decision_id` is empty if the server gave none."""

    decision: Literal["allow", "reduce", "hold", "deny"]
    max_quantity: Decimal
    limited_by: list[str]
    reasons: list[str]
    client_order_id: str
    decision_id: str = ""
    room: Mapping[str, Decimal | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.decision == "allow"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn a POST into a GET, or carry the token elsewhere."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def _encode(value: object) -> bytes:
    # The API takes numbers inside strings, which keeps a Decimal exact.
    return json.dumps(value, default=lambda v: v.isoformat() if isinstance(v, datetime) else str(v)).encode()


def _save(path: Path, value: object) -> None:
    """Leaves the old content or the new, even if the power fails."""
    part = path.with_suffix(".part")
    with part.open("wb") as file:
        file.write(_encode(value))
        file.flush()
        os.fsync(file.fileno())
    part.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _team_of(token: str) -> str:
    try:
        return str(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["team"])
    except (ValueError, LookupError, TypeError):
        raise ValueError("give an agent's token as token or BALLAST_TOKEN: the console's Agents page makes one") from None


class Client:
    """One bot's connection to its token's book. Threads may share it.

    `outbox` is a folder of this bot's own, where reports wait for the server. Give the same one after a restart.
    A call is retried for `timeout` seconds. After one has got no answer, calls fail at once for `pause` seconds.
    Unless `provenance` is live, orders are only asked about, and fills move no equity.
    """

    def __init__(
        self,
        outbox: str | os.PathLike[str],
        *,
        url: str | None = None,
        token: str | None = None,
        provenance: Provenance = "live",
        timeout: float = 5,
        pause: float = 15,
    ) -> None:
        self._token = (token or os.environ.get("BALLAST_TOKEN", "")).strip()
        team = urllib.parse.quote(_team_of(self._token), safe="")
        server = (url or os.environ.get("BALLAST_URL") or "http://127.0.0.1:8080").strip().rstrip("/")
        self.url = server.removesuffix(f"/t/{team}/mcp")
        if not self.url.startswith(("http://", "https://")):
            raise ValueError(f"url must be an address such as http://127.0.0.1:8080; got {server!r}")
        if provenance not in ("live", "paper", "backtest"):
            raise ValueError(f"provenance must be live, paper or backtest; got {provenance!r}")
        self.provenance, self.timeout, self.pause = provenance, timeout, pause
        self.outbox = Path(outbox).expanduser().absolute()
        self.outbox.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._routes = f"{self.url}/api/v1/teams/{team}/"
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._keeping, self._sending = threading.Lock(), threading.Lock()
        self._last_number = max((int(path.name[:20]) for path in self.waiting()), default=0)
        self._paused_until, self._last_failure = 0.0, ""

    def brief(self, symbol: str, direction: Direction, strategy_name: str, **more: object) -> dict[str, Any]:
        """Returns pre_trade_brief's short result, and raises if there is no answer.

        It takes the tool's other arguments, such as detail="full", or as_of in a replay.
        """
        return self.call("POST", "briefs", symbol=symbol, direction=direction, strategy_name=strategy_name, **more)

    def check(
        self,
        symbol: str,
        side: Side,
        quantity: Number | None = None,
        *,
        price: Number | None = None,
        stop_loss: Number | None = None,
        strategy_name: str | None = None,
        client_order_id: str | None = None,
        what_if: bool = False,
        reduce_only: bool = False,
        **more: object,
    ) -> Answer:
        """Asks check_order, and takes its other arguments. An `allow` reserves the order's room until fills or `release` end it.

        If the server cannot judge the order, or lacks a fill of this bot's, the answer is `deny`.
        Set `reduce_only` for an order that only closes a position. Its answer is `allow`, whatever the server says.
        """
        if reduce_only and quantity is None:
            raise ValueError("an exit needs its quantity, or it would be allowed enough to open the other side")
        # An exit stays unnamed, since the server then lets it replace the last one, whose reservation would be in its way.
        name = client_order_id or ("" if reduce_only else f"py-{uuid.uuid4().hex}")
        what_if, asked = what_if or self.provenance != "live", False
        terms = {"symbol": symbol, "side": side, "quantity": quantity, "price": price, "stop_loss": stop_loss, **more}
        try:
            self._deliver()
            asked = True
            got = self.call("POST", "orders", strategy_name=strategy_name, client_order_id=name, what_if=what_if, **terms)
            answer = Answer(got["decision"], got["max_quantity"], got["limited_by"], got["reasons"], name, got["decision_id"], got["room"])
        except (BallastError, OSError, KeyError) as error:
            self._complain(error)
            # The order may be reserved all the same. A name that the caller chose may be that of an order which was placed.
            if asked and isinstance(error, Unavailable) and not (what_if or client_order_id or reduce_only):
                with suppress(OSError):
                    self._keep_release("", name)
            answer = Answer("deny", Decimal(0), [error.code if isinstance(error, BallastError) else "unavailable"], [str(error)], name)
        return replace(answer, decision="allow", max_quantity=Decimal(str(quantity))) if reduce_only else answer

    def record(self, *fills: Fill) -> bool:
        """Saves the fills, and then sends them. It returns what `flush` does, and raises only if the disk fails."""
        for fill in fills:
            self._keep_fill(fill)
        return self.flush()

    def move_stop(self, symbol: str, stop_loss: Number, position_side: Direction | None = None) -> bool:
        """Reports an open position's new stop, after the fills that wait."""
        self._keep_stop(symbol, stop_loss, position_side)
        return self.flush()

    def release(self, answer: Answer) -> bool:
        """Gives back the room of an order that will fill no further. Record its fills first."""
        if answer.decision_id:
            self._keep_release(answer.decision_id)
        return self.flush()

    def mark(self, prices: Mapping[str, Number]) -> bool:
        """Posts the latest price of each symbol. A price goes stale, so it is dropped if it cannot be sent."""
        try:
            self.call("POST", "fills", provenance=self.provenance, marks=[{"symbol": s, "price": p} for s, p in prices.items()])
        except BallastError as error:
            self._complain(error)
            return False
        return True

    def positions(self, symbol: str | None = None) -> list[dict[str, Any]]:
        """Returns the book's open positions. It raises if there is no answer."""
        self.flush()
        return list(self.call("GET", "positions", symbol=symbol, provenance=self.provenance, limit=10_000)["positions"])

    def flush(self) -> bool:
        """Sends the reports that wait, and returns whether the server has them all."""
        try:
            self._deliver()
        except (BallastError, OSError) as error:
            self._complain(error)
            return False
        return True

    def waiting(self) -> list[Path]:
        """Returns the files of the reports that the server does not have, the oldest first."""
        return sorted(self.outbox.glob("[0-9]" * 20 + "-*.json"))

    def call(self, method: str, route: str, /, **arguments: object) -> dict[str, Any]:
        """Calls any route of the team, with numbers as Decimals. Its retries share an Idempotency-Key, so a write happens once."""
        if time.monotonic() < self._paused_until:
            raise Unavailable(f"{self.url} did not answer a moment ago")
        given = {name: value for name, value in arguments.items() if value is not None}
        request = urllib.request.Request(self._routes + route, method=method, headers={"Authorization": f"Bearer {self._token}"})
        if method == "GET":
            request.full_url += "?" + urllib.parse.urlencode(given)
        else:
            request.data = _encode(given)
            request.add_header("Content-Type", "application/json")
            # Orders and fills have ids of their own. A stored answer to an order would not know of a halt since.
            if route not in ("orders", "fills"):
                request.add_header("Idempotency-Key", uuid.uuid4().hex)
        deadline, wait = time.monotonic() + self.timeout, _FIRST_WAIT
        while True:
            try:
                return self._send(request, max(deadline - time.monotonic(), _FIRST_WAIT))
            except Unavailable as error:
                wait = max(wait, error.retry_after)
                if time.monotonic() + wait >= deadline:
                    self._paused_until = time.monotonic() + self.pause
                    raise
            time.sleep(wait)
            wait *= 2

    def _send(self, request: urllib.request.Request, timeout: float) -> dict[str, Any]:
        try:
            try:
                reply = self._opener.open(request, timeout=timeout)
            except urllib.error.HTTPError as refusal:
                reply = refusal
            with reply:
                status, retry_after, content = reply.status, reply.headers.get("Retry-After", ""), reply.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"{self.url} cannot be reached: {error}") from error
        try:
            body = {} if status == 204 else json.loads(content, parse_float=Decimal, parse_int=Decimal)
        except ValueError:
            body = None
        if not isinstance(body, dict) or (status >= 300 and not {"code", "detail"} <= body.keys()):
            raise Unavailable(f"{self.url} answered {status}, and not as Ballast does")
        if status == 429 or status >= 500:
            raise Unavailable(body["detail"], int(retry_after) if retry_after.isdecimal() else 0)
        if status >= 300:
            raise BallastError(body["detail"], body["code"], body.get("field", ""))
        return body

    def _keep(self, kind: str, arguments: Mapping[str, object], harmless: list[str]) -> None:
        """Adds a report to the outbox. A refusal whose code is in `harmless` ends it as a success does."""
        with self._keeping:
            self._last_number = max(self._last_number + 1, time.time_ns())
            path = self.outbox / f"{self._last_number:020}-{kind}-{uuid.uuid4().hex[:8]}.json"
            _save(path, {"kind": kind, "arguments": arguments, "harmless": harmless})

    def _keep_fill(self, fill: Fill, *harmless: str) -> None:
        self._keep("fill", {"provenance": self.provenance, "fills": [asdict(fill)]}, list(harmless))

    def _keep_stop(self, symbol: str, stop_loss: Number, side: Direction | None) -> None:
        # The position may have closed by the time that this is sent.
        stop = {"symbol": symbol, "stop_loss": stop_loss, "position_side": side}
        self._keep("stop", {"provenance": self.provenance, "stops": [stop]}, ["invalid_argument"])

    def _keep_release(self, decision_id: str, client_order_id: str = "") -> None:
        # A new token may not release the old one's orders, which end with the trading day.
        self._keep("release", {"decision_id": decision_id, "client_order_id": client_order_id}, ["forbidden", "not_found"])

    def _deliver(self) -> None:
        """Sends the outbox in order, and raises unless that empties it."""
        with self._sending:
            refused = None
            for path in self.waiting():
                try:
                    report = json.loads(path.read_bytes())
                    # Later fills pass one that was refused. Stops and releases wait, since they may depend on it.
                    if refused is None or report["kind"] == "fill":
                        self._send_report(**report)
                        path.unlink()
                except FileNotFoundError:
                    continue  # another process has sent it
                except (BallastError, ValueError, LookupError, TypeError) as error:
                    if isinstance(error, BallastError) and error.code not in _BAD_CONTENT:
                        raise
                    refused = refused or BallastError(f"no entry is allowed until {path} is mended: {error}", "fill_refused")
            if refused:
                raise refused

    def _send_report(self, kind: str, arguments: dict[str, Any], harmless: list[str]) -> None:
        try:
            if kind == "release":
                for decision_id in self._decisions(**arguments):
                    self.call("POST", f"orders/{decision_id}/release")
            elif "recorded" not in self.call("POST", "fills", **arguments):
                raise Unavailable(f"{self.url} did not answer as Ballast does")
        except BallastError as error:
            # Only a conflict over its id shows that the server has the fill.
            if error.code not in harmless or (error.code == "conflict" and not error.field.endswith(".fill_id")):
                raise
            _log.warning("A %s was dropped: %s", kind, error)

    def _decisions(self, decision_id: str, client_order_id: str) -> Iterator[str]:
        """Yields the order to release. One whose answer never came is looked up by its name."""
        if decision_id:
            yield decision_id
            return
        for status in ("reserved", "held"):
            cursor = None
            while True:
                page = self.call("GET", "orders", status=status, cursor=cursor)
                yield from (order["decision_id"] for order in page["orders"] if order.get("client_order_id") == client_order_id)
                if not (cursor := page.get("next_cursor")):
                    break

    def _complain(self, error: Exception) -> None:
        if str(error) != self._last_failure:
            self._last_failure = str(error)
            _log.warning("%s", error)


class BallastMixin:
    """Has Ballast size, veto and hear of a freqtrade strategy's trades: `class Mine(BallastMixin, IStrategy)`.

    The strategy's own callbacks run first, and need not call super. Only live and dry runs are wrapped, so a backtest calls nobody.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if any(base.__name__ == "IStrategy" for base in cls.__mro__[: cls.__mro__.index(BallastMixin)]):
            raise TypeError(f"put BallastMixin first among the bases of {cls.__name__}, or it will never run")

    def __init__(self, config: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        super().__init__(config, *args, **kwargs)  # type: ignore[call-arg]
        mode = getattr(config["runmode"], "value", config["runmode"])
        if mode in ("live", "dry_run"):
            # Bots often share their user_data, but never a database.
            bot = hashlib.sha256(str(config.get("db_url")).rpartition("@")[2].encode()).hexdigest()[:12]
            client = Client(Path(config["user_data_dir"], "ballast", f"{mode}-{bot}"), provenance="live" if mode == "live" else "paper")
            self._ballast = _Bot(self, client)


# How many seconds a pair is left alone after a veto, since freqtrade asks again every few seconds while its signal lasts.
_VETO_SECONDS = 60
# How often a stop that only tightens is reported, in seconds. A trailing stop may move in every loop.
_STOP_SECONDS = 60
# How long an allowed order may take to appear in freqtrade's database, in seconds.
_PLACING_SECONDS = 60
# Keeps a stake under its limit after freqtrade has turned it back into an amount, in floating point.
_ROUNDING_MARGIN = 1 - 1e-9


@dataclass
class _Reservation:
    """The room of one entry. `order` is empty until freqtrade has placed it."""

    pair: str
    client_order_id: str
    decision_id: str
    at: float
    order: str = ""


class _Bot:
    """Wraps a strategy's callbacks, and keeps Ballast in step with freqtrade's database.

    freqtrade answers an exception in a callback by going ahead, so every failure here must end as a returned veto.
    """

    def __init__(self, strategy: Any, client: Client) -> None:
        self.strategy, self.client = strategy, client
        self.trades = importlib.import_module("freqtrade.persistence").Trade
        self.lock = threading.RLock()  # a forced entry comes on another thread
        self.sender = threading.Thread()
        self.leverage: dict[str, float] = {}
        self.vetoed_until: dict[str, float] = {}
        self.stops: dict[str, tuple[float, float]] = {}

        self.file = client.outbox / "freqtrade.json"
        self.saved = json.loads(self.file.read_bytes()) if self.file.exists() else {}
        # Trades that closed before this time are already reported, or are older than the mixin.
        self.since: float = self.saved.get("since", time.time())
        # Each order that has been seen, and whether its end has been reported.
        self.orders: dict[str, bool] = dict(self.saved.get("orders", {}))
        self.reservations = [_Reservation(**fields) for fields in self.saved.get("reservations", [])]
        self.save()

        self.wrap(self.bot_loop_start, default=lambda _: None, veto=lambda _: None)
        self.wrap(self.order_filled, default=lambda _: None, veto=lambda _: None)
        self.wrap(self.custom_stake_amount, default=lambda call: call["proposed_stake"], veto=lambda _: 0.0)
        self.wrap(self.confirm_trade_entry, default=lambda _: True, veto=lambda _: False)
        self.wrap(self.adjust_trade_position, default=lambda _: None, veto=lambda _: None)
        self.wrap(self.adjust_order_price, default=lambda call: call["current_order_rate"], veto=lambda call: call["current_order_rate"])

    def wrap(self, ours: Callable[..., Any], default: Callable[[Any], Any], veto: Callable[[Any], Any]) -> None:
        """Passes the result of the strategy's callback through ours. `default` stands in if theirs fails, and `veto` if ours does."""
        theirs = getattr(self.strategy, ours.__name__)

        def callback(**call: Any) -> Any:
            try:
                wanted = theirs(**call)
            except Exception:
                _log.exception("The strategy's %s failed", ours.__name__)
                wanted = default(call)
            try:
                with self.lock:
                    return ours(wanted, **call)
            except Exception:
                _log.exception("Ballast's %s failed", ours.__name__)
                return veto(call)

        setattr(self.strategy, ours.__name__, callback)

    def bot_loop_start(self, _: None, **call: Any) -> None:
        self.sweep()
        # Exits come next in the loop, and must not wait for the server.
        if self.client.waiting() and not self.sender.is_alive():
            self.sender = threading.Thread(target=self.client.flush, name="ballast", daemon=True)
            self.sender.start()

    def order_filled(self, _: None, trade: Any, **call: Any) -> None:
        self.follow(trade)
        self.save()

    def custom_stake_amount(
        self, stake: float | None, pair: str, side: Direction, current_rate: float, leverage: float, min_stake: float | None, **call: Any
    ) -> float:
        self.leverage[pair] = leverage  # confirm_trade_entry is not told it
        return self.size(pair, side, stake or 0, current_rate, self.first_stop(side, current_rate, leverage), leverage, min_stake)

    def confirm_trade_entry(
        self, wanted: bool, pair: str, side: Direction, amount: float, rate: float, entry_tag: str | None, **call: Any
    ) -> bool:
        stop = self.first_stop(side, rate, self.leverage.pop(pair, 1))
        return bool(wanted) and self.reserve(pair, side, amount, rate, stop, entry_tag)

    def adjust_trade_position(self, wanted: Any, trade: Any, current_entry_rate: float, min_stake: float | None, **call: Any) -> Any:
        """Judges an addition to a position, for which freqtrade calls neither of the callbacks above."""
        stake, *tag = wanted if isinstance(wanted, tuple) else (wanted,)
        if stake is None or stake <= 0:
            return wanted
        if any(order.ft_is_open and order.ft_order_side == trade.entry_side for order in trade.orders):
            return None
        pair, side, rate, reason = trade.pair, trade.trade_direction, current_entry_rate, tag[0] if tag else None
        stake = self.size(pair, side, stake, rate, trade.stop_loss, trade.leverage, min_stake)
        # freqtrade raises a stake that is a little under the exchange's least.
        if stake and self.reserve(pair, side, max(stake, min_stake or 0) * trade.leverage / rate, rate, trade.stop_loss, reason):
            return (stake, *tag) if tag else stake
        return None

    def adjust_order_price(self, rate: float | None, trade: Any, order: Any, current_order_rate: float, is_entry: bool, **call: Any) -> Any:
        """Judges an entry anew at another price. If that does not pass, the order stays where it is."""
        if not is_entry or not rate or rate == current_order_rate:
            return rate
        side, amount = trade.trade_direction, order.safe_remaining * order.safe_price / rate
        stop = (max if trade.is_short else min)(trade.stop_loss, self.first_stop(side, rate, trade.leverage))
        return rate if self.reserve(trade.pair, side, amount, rate, stop, trade.enter_tag) else current_order_rate

    def first_stop(self, side: Direction, rate: float, leverage: float) -> float:
        """freqtrade's stoploss is a share of the stake, so leverage brings the stop's price nearer."""
        distance: float = abs(self.strategy.stoploss) / leverage
        return rate * (1 + distance if side == "short" else 1 - distance)

    def ask(self, pair: str, side: Direction, amount: float, rate: float, stop: float, **more: Any) -> Answer | None:
        if time.monotonic() < self.vetoed_until.get(pair, 0):
            return None
        # An earlier entry in the pair that has not appeared by now was never placed.
        self.sweep(abandoned=pair)
        # Amounts are in the base currency, even where the exchange counts contracts.
        more.update(position_side=side, multiplier=1, strategy_name=self.strategy.get_strategy_name())
        return self.client.check(
            pair, "sell" if side == "short" else "buy", amount, price=rate, stop_loss=stop if stop > 0 else None, **more
        )

    def veto(self, pair: str, answer: Answer) -> None:
        self.vetoed_until[pair] = time.monotonic() + _VETO_SECONDS
        _log.warning("No entry in %s (%s): %s", pair, ", ".join(answer.limited_by), " ".join(answer.reasons))

    def size(self, pair: str, side: Direction, stake: float, rate: float, stop: float, leverage: float, least: float | None) -> float:
        """Returns as much of the stake as would pass, or 0 if that is under the exchange's least."""
        answer = self.ask(pair, side, stake * leverage / rate, rate, stop, what_if=True) if stake > 0 else None
        if answer is None:
            return 0.0
        most = float(answer.max_quantity) * rate / leverage * _ROUNDING_MARGIN
        if answer.decision in ("allow", "reduce") and most >= (least or 0):
            return min(stake, most)
        self.veto(pair, answer)
        return 0.0

    def reserve(self, pair: str, side: Direction, amount: float, rate: float, stop: float, tag: str | None) -> bool:
        answer = self.ask(pair, side, amount, rate, stop, reasoning=tag)
        if answer is None:
            return False
        if not answer:
            self.veto(pair, answer)
            if answer.decision == "hold":
                self.client.release(answer)  # an approval covers one price, and freqtrade will have another by then
        elif self.client.provenance == "live":
            self.reservations.append(_Reservation(pair, answer.client_order_id, answer.decision_id, time.time()))
            self.save()
        return bool(answer)

    def sweep(self, abandoned: str = "") -> None:
        """Puts in the outbox whatever the database has that Ballast has not heard, as after a crash. It uses no network."""
        since = datetime.fromtimestamp(self.since, timezone.utc)
        trades = [*self.trades.get_trades_proxy(is_open=True), *self.trades.get_trades_proxy(is_open=False, close_date=since)]
        for trade in trades:
            self.follow(trade)
        listed = {_order_key(trade, order) for trade in trades for order in trade.orders}
        for held in list(self.reservations):
            never_placed = held.pair == abandoned or time.time() > held.at + _PLACING_SECONDS
            # freqtrade deletes a trade whose only order was cancelled unfilled.
            if (held.order not in listed or self.orders[held.order]) if held.order else never_placed:
                self.client._keep_release(held.decision_id)
                self.reservations.remove(held)
        self.orders = {key: ended for key, ended in self.orders.items() if key in listed}
        # A trade closes at the exchange's time of its last fill, which may be well before freqtrade hears of it.
        yesterday = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)
        resting = [order.order_date_utc for trade in trades if trade.is_open for order in trade.orders if order.ft_is_open]
        self.since = max(self.since, min([yesterday, *resting]).timestamp())
        self.save()

    def follow(self, trade: Any) -> None:
        """Reports each order of the trade once it has ended, and then the trade's stop."""
        for order in trade.orders:
            key = _order_key(trade, order)
            if key not in self.orders and order.ft_order_side == trade.entry_side:
                for held in self.reservations:
                    if held.pair == trade.pair and not held.order:
                        held.order = key
            if not self.orders.setdefault(key, False) and not order.ft_is_open:
                if order.filled:
                    name = next((held.client_order_id for held in self.reservations if held.order == key), None)
                    # A conflict over its id means that it was reported before a crash, and that freqtrade has revised its fee since.
                    self.client._keep_fill(_fill_of(trade, order, name), "conflict")
                    self.stops.pop(trade.pair, None)
                self.orders[key] = True
        if trade.is_open and trade.stop_loss and _filled(trade):
            stop, at = self.stops.get(trade.pair, (trade.stop_loss, 0))
            wider = trade.stop_loss > stop if trade.is_short else trade.stop_loss < stop
            if not at or wider or (trade.stop_loss != stop and time.time() > at + _STOP_SECONDS):
                self.client._keep_stop(trade.pair, trade.stop_loss, trade.trade_direction)
                self.stops[trade.pair] = (trade.stop_loss, time.time())

    def save(self) -> None:
        state = {"since": self.since, "orders": dict(self.orders), "reservations": [asdict(held) for held in self.reservations]}
        if state != self.saved:
            _save(self.file, state)
            self.saved = state


def _order_key(trade: Any, order: Any) -> str:
    # Some exchanges number each pair's orders separately.
    return f"{trade.exchange}:{trade.pair}:{order.order_id}"


def _filled(trade: Any) -> list[Any]:
    return [order for order in trade.orders if order.filled and not order.ft_is_open]


def _time_of(order: Any) -> datetime:
    at: datetime = order.order_filled_utc or order.order_date_utc
    return at


def _fill_of(trade: Any, order: Any, client_order_id: str | None) -> Fill:
    """Gives all that an order filled as one fill, with freqtrade's own fee."""

    def exact(number: float | None) -> Decimal:
        return Decimal(str(number or 0))

    def added(o: Any) -> Decimal:
        net = exact(o.filled) - exact(o.ft_fee_base)
        return net if o.ft_order_side == trade.entry_side else -net

    enters, price, filled = order.ft_order_side == trade.entry_side, exact(order.safe_price), _filled(trade)
    quantity = abs(added(order))
    fee = exact(order.filled) * price * exact(trade.fee_open if enters else trade.fee_close)
    if not trade.is_open and not enters and order is max(reversed(filled), key=_time_of):
        # The last exit also takes the dust that is too small to sell, or the position would never end. Funding is paid with it.
        quantity += sum(map(added, filled))
        fee -= exact(trade.funding_fees)
    return Fill(
        fill_id=_order_key(trade, order),
        symbol=trade.pair,
        side=trade.entry_side if enters else trade.exit_side,
        quantity=quantity,
        price=price,
        time=_time_of(order),
        fee=round(fee, 12),
        stop_loss=(trade.initial_stop_loss or None) if order is filled[0] else None,
        strategy_name=trade.strategy,
        reasoning=order.ft_order_tag or (trade.enter_tag if enters else trade.exit_reason),
        client_order_id=client_order_id,
        position_side=trade.trade_direction,
        multiplier=1,
    )
