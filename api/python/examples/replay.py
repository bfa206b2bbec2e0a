"""Replays bars through the whole loop: brief, check, fills. It signs up a new team, so it touches no book of yours.

    ballast serve --offline &
    python replay.py [bars.csv]

The file needs the columns open, high, low and close, the oldest bar first. With no file, the bars are synthetic.
The strategy is a toy: it buys a breakout, and leaves at its stop or when the price breaks down.
"""

import argparse
import csv
import json
import os
import random
import secrets
import tempfile
import urllib.request
from collections import Counter
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from ballast import Client, Fill

SYMBOL, STRATEGY = "REPLAY", "Breakout"
LOOKBACK = 20
FEE = Decimal("0.0005")
# The limits go by the clock, so the whole replay is one trading day. It may lose 500 of its 10,000.
POLICY = {"max_loss": 500, "max_position_pct": 100, "max_symbol_pct": 100, "max_orders_per_day": 10_000, "max_orders_per_minute": 10_000}


class Bar(NamedTuple):
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal


def synthetic_bars(count: int) -> list[Bar]:
    walk, bars, price = random.Random(1), [], 100.0
    for _ in range(count):
        path = [price] + [price := price * (1 + walk.gauss(0, 0.005)) for _ in range(4)]
        bars.append(Bar(*(Decimal(f"{p:.2f}") for p in (path[0], max(path), min(path), path[-1]))))
    return bars


def read_bars(path: Path) -> list[Bar]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or []]
        try:
            return [Bar(*(Decimal(row[name]) for name in Bar._fields)) for row in rows]
        except (KeyError, TypeError, ArithmeticError):
            raise SystemExit(f"{path}, line {rows.line_num}: open, high, low and close must each have a number") from None


def sign_up(url: str) -> str:
    team, password = f"replay-{secrets.token_hex(4)}", secrets.token_urlsafe()
    account = {"team": team, "email": f"{team}@example.com", "password": password}
    request = urllib.request.Request(f"{url}/api/v1/signup", json.dumps(account).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=30) as reply:
        print(f"Sign in at {url} as {account['email']}, with the password {password}")
        return str(json.load(reply)["token"])


class Broker:
    """Fills every order at once, and tells Ballast."""

    def __init__(self, ballast: Client) -> None:
        self.ballast, self.held, self.cash = ballast, Decimal(0), Decimal(0)

    def fill(self, side: Literal["buy", "sell"], quantity: Decimal, price: Decimal, client_order_id: str) -> None:
        change, fee = quantity if side == "buy" else -quantity, round(quantity * price * FEE, 2)
        self.held, self.cash = self.held + change, self.cash - change * price - fee
        now = datetime.now(timezone.utc)
        self.ballast.record(Fill(secrets.token_hex(8), SYMBOL, side, quantity, price, now, fee, client_order_id=client_order_id))

    def close(self, price: Decimal) -> None:
        if answer := self.ballast.check(SYMBOL, "sell", self.held, reduce_only=True):
            self.fill("sell", self.held, price, answer.client_order_id)


def replay(ballast: Client, bars: list[Bar]) -> None:
    broker, stop, signals = Broker(ballast), Decimal(0), Counter[str]()
    for i in range(LOOKBACK, len(bars)):
        bar, past = bars[i], bars[i - LOOKBACK : i]
        recent_low = min(b.low for b in past[LOOKBACK // 2 :])
        if broker.held and bar.low <= stop:
            broker.close(min(stop, bar.open))
        elif broker.held and bar.close < recent_low:
            broker.close(bar.close)
        elif not broker.held and bar.close > max(b.high for b in past):
            why, stop = f"A close above the high of {LOOKBACK} bars", recent_low
            if ballast.brief(SYMBOL, "long", STRATEGY, market_context=why)["verdict"] == "skip":
                signals["skipped by the brief"] += 1
                continue
            ballast.mark({SYMBOL: bar.close})
            # With no quantity, the answer is for the most that passes.
            answer = ballast.check(SYMBOL, "buy", price=bar.close, stop_loss=stop, strategy_name=STRATEGY, reasoning=why)
            signals[f"{answer.decision}, limited by {' and '.join(answer.limited_by)}"] += 1
            if answer:
                broker.fill("buy", answer.max_quantity, bar.close, answer.client_order_id)
    if broker.held:
        broker.close(bars[-1].close)
    for outcome, count in signals.most_common():
        print(f"{count:5} {outcome}")
    print(f"Equity: {10_000 + broker.cash:.2f} at the broker, {ballast.call('GET', 'room')['equity']:.2f} in Ballast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bars", nargs="?", type=Path)
    parser.add_argument("--url", default=os.environ.get("BALLAST_URL", "http://127.0.0.1:8080"))
    parser.add_argument("--last", type=int, default=1000, help="how many bars to replay")
    flags = parser.parse_args()
    bars = read_bars(flags.bars)[-flags.last :] if flags.bars else synthetic_bars(flags.last)
    try:
        token = sign_up(flags.url.rstrip("/"))
    except OSError as error:
        raise SystemExit(f"No team could be made at {flags.url} ({error}). It needs a running server whose sign-up is open.") from None
    with tempfile.TemporaryDirectory() as outbox:
        ballast = Client(outbox, url=flags.url, token=token, timeout=30)
        ballast.call("PATCH", "policy", **POLICY)
        replay(ballast, bars)


if __name__ == "__main__":
    main()
