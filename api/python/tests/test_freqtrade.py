"""freqtrade is stood in for. Its callbacks are called by keyword and in its order, and its fields have their real names."""

import enum
import itertools
import json
import os
import sys
import urllib.request
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from types import SimpleNamespace
from unittest import mock

from desk import Desk

from ballast import BallastMixin

RunMode = enum.Enum("RunMode", {name.upper(): name for name in ("live", "dry_run", "backtest", "hyperopt", "webserver")}, type=str)
PAIR, ORDER_IDS = "ETH/USDT", itertools.count()


def now():
    return datetime.now(timezone.utc)


class IStrategy:
    stoploss = -0.1

    def __init__(self, config):
        self.config = config

    def get_strategy_name(self):
        return type(self).__name__

    def bot_loop_start(self, current_time, **kwargs):
        pass

    def order_filled(self, pair, trade, order, current_time, **kwargs):
        pass

    def custom_stake_amount(self, pair, current_time, current_rate, proposed_stake, min_stake, max_stake, leverage, entry_tag, side, **kw):
        return proposed_stake

    def confirm_trade_entry(self, pair, order_type, amount, rate, time_in_force, current_time, entry_tag, side, **kwargs):
        return True

    def adjust_trade_position(self, trade, **kwargs):
        return self.adjustment

    def adjust_order_price(self, proposed_rate, **kwargs):
        return proposed_rate


class Plain(BallastMixin, IStrategy):
    pass


class FreqtradeTest(Desk):
    def setUp(self):
        super().setUp()
        self.trades = []

        def get_trades_proxy(*, is_open, close_date=None):
            return [t for t in self.trades if t.is_open == is_open and (close_date is None or t.close_date > close_date)]

        persistence = SimpleNamespace(Trade=SimpleNamespace(get_trades_proxy=get_trades_proxy))
        for patch in (
            mock.patch.dict(sys.modules, {"freqtrade.persistence": persistence}),
            mock.patch.dict(os.environ, BALLAST_URL=self.url, BALLAST_TOKEN=self.token),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def start(self, strategy=Plain, mode="live", timeout=60):
        self.bot = strategy({"runmode": RunMode(mode), "user_data_dir": self.folder, "db_url": "sqlite:///trades.sqlite"})
        if hasattr(self.bot, "_ballast"):
            self.bot._ballast.client.timeout = timeout

    def loop(self):
        self.bot.bot_loop_start(current_time=now())
        if self.bot._ballast.sender.is_alive():
            self.bot._ballast.sender.join()

    def stake(self, stake=5000, pair=PAIR, side="long", leverage=1, min_stake=10):
        entry = {"pair": pair, "current_time": now(), "entry_tag": "dip", "side": side, "leverage": leverage}
        return self.bot.custom_stake_amount(current_rate=100.0, proposed_stake=stake, min_stake=min_stake, max_stake=1e4, **entry)

    def confirm(self, amount, pair=PAIR, side="long"):
        entry = {"pair": pair, "current_time": now(), "entry_tag": "dip", "side": side}
        return self.bot.confirm_trade_entry(order_type="limit", amount=amount, rate=100.0, time_in_force="GTC", **entry)

    def open_trade(self, amount, pair=PAIR, side="long", leverage=1, stop=90.0, fee=0.0):
        short = side == "short"
        trade = SimpleNamespace(pair=pair, exchange="binance", strategy="Plain", enter_tag="dip", exit_reason=None, orders=[])
        vars(trade).update(is_open=True, is_short=short, trade_direction=side, leverage=leverage, stop_loss=stop, initial_stop_loss=stop)
        vars(trade).update(entry_side="sell" if short else "buy", exit_side="buy" if short else "sell")
        vars(trade).update(fee_open=fee, fee_close=fee, funding_fees=0.0)
        self.trades.append(trade)
        return trade, self.place(trade, trade.entry_side, amount)

    def place(self, trade, side, amount, price=100.0):
        order = SimpleNamespace(order_id=str(next(ORDER_IDS)), ft_order_side=side, ft_is_open=True, ft_order_tag=None, ft_fee_base=None)
        vars(order).update(filled=0.0, safe_remaining=amount, safe_price=price, order_date_utc=now(), order_filled_utc=None)
        trade.orders.append(order)
        return order

    def end(self, trade, order, filled=None, closes=False, heard=True):
        order.filled, order.ft_is_open, order.order_filled_utc = order.safe_remaining if filled is None else filled, False, now()
        if closes:
            trade.is_open, trade.close_date = False, now()
        if heard:
            self.bot.order_filled(pair=trade.pair, trade=trade, order=order, current_time=now())

    def test_a_spot_trade_with_a_fee_in_the_coin_ends_flat(self):
        self.start()
        stake = self.stake()
        self.assertAlmostEqual(stake, 1000, places=4)
        self.assertTrue(self.confirm(stake / 100))
        trade, entry = self.open_trade(9.99, fee=0.001)
        entry.ft_fee_base = 0.00999
        self.end(trade, entry)
        self.loop()
        self.assertEqual([p["quantity"] for p in self.owner.positions()], [Decimal("9.98001")])
        self.assertEqual(self.risks()[1], 0)
        self.end(trade, self.place(trade, "sell", 9.98, 110.0), closes=True)
        self.loop()
        self.assertEqual(self.owner.positions(), [])
        # It paid 999, got 9.98 x 110 less 0.1%, and has dust of 0.00001 x 110.
        self.assertAlmostEqual(float(self.equity()), 10_000 - 999 + 1096.7022 + 0.0011, places=2)

    def test_a_leveraged_short_is_sized_at_its_stop_and_pays_its_funding(self):
        self.start()
        short = {"pair": "ETH/USDT:USDT", "side": "short"}
        # At 5x the stop is 2% away, so a risk of 100 is 50 coins, whose margin is 1,000.
        stake = self.stake(leverage=5, **short)
        self.assertAlmostEqual(stake, 1000, places=4)
        self.assertTrue(self.confirm(stake / 100 * 5, **short))
        trade, entry = self.open_trade(50, leverage=5, stop=102.0, **short)
        self.end(trade, entry)
        self.end(trade, self.place(trade, "stoploss", 50, 102.0), filled=0.0)
        trade.funding_fees = -3.0
        self.end(trade, self.place(trade, "stoploss", 50, 102.0), closes=True)
        self.loop()
        self.assertEqual((self.equity(), self.risks()), (9897, (0, 0)))

    def test_room_is_held_while_an_order_rests_and_given_back_when_it_ends(self):
        self.start()
        self.assertTrue(self.confirm(8) and self.confirm(8), "the exchange refused the first")
        trade, entry = self.open_trade(8)
        entry.filled = 3.0
        self.start()
        self.loop()
        self.assertEqual(self.risks(), (0, 80))
        self.end(trade, entry, filled=3.0)
        self.assertTrue(self.confirm(5, "SOL/USDT"))
        unfilled, _ = self.open_trade(5, "SOL/USDT")
        self.loop()
        self.assertEqual(self.risks(), (30, 50))
        self.trades.remove(unfilled)
        trade.stop_loss = 85.0
        self.loop()
        self.assertEqual(self.risks(), (45, 0))

    def test_an_outage_and_a_crash_block_entries_and_lose_no_fill(self):
        older, entry = self.open_trade(1, "SOL/USDT")
        self.end(older, entry, heard=False)
        self.end(older, self.place(older, "sell", 1, 500.0), closes=True, heard=False)
        trade, entry = self.open_trade(10)
        self.end(trade, entry, heard=False)
        self.relay.fault = "down"
        self.start(timeout=0)
        self.assertEqual((self.stake(pair="BTC/USDT"), self.confirm(1, "XRP/USDT")), (0, False))
        self.bot.adjustment = -400.0
        self.assertEqual(self.adjust(trade), -400)
        self.end(trade, self.place(trade, "sell", 4, 95.0))
        self.end(trade, self.place(trade, "stoploss", 6, 90.0), closes=True, heard=False)
        self.relay.fault = None
        for _ in range(2):
            self.start()
            self.loop()
            self.assertEqual((self.equity(), self.risks(), self.bot._ballast.client.waiting()), (9920, (0, 0), []))

    def test_a_fill_that_looks_like_a_statements_under_another_name_is_kept(self):
        at = now() - timedelta(minutes=30)
        statement = f"time,symbol,side,quantity,price,currency\n{at:%Y-%m-%dT%H:%M:%SZ},ETHUSDT,buy,1,100,USD\n"
        headers = {"Authorization": f"Bearer {self.owner._token}"}
        urllib.request.urlopen(urllib.request.Request(self.owner._routes + "imports", statement.encode(), headers)).close()
        trade, entry = self.open_trade(5, "ETH/USDT:USDT")
        self.end(trade, entry, heard=False)
        entry.order_filled_utc = at
        self.start()
        self.loop()
        self.assertFalse(self.confirm(1, "SOL/USDT"))
        self.owner.call("POST", f"imports/{self.owner.call('GET', 'imports')['imports'][0]['import_id']}/void", reason="Another account's.")
        self.loop()
        self.assertEqual([p["quantity"] for p in self.owner.positions()], [5])

    def test_a_fill_whose_fee_was_revised_after_a_crash_blocks_nothing(self):
        self.start()
        trade, entry = self.open_trade(5)
        self.end(trade, entry)
        self.loop()
        self.bot._ballast.file.unlink()
        trade.fee_open = 0.001
        self.start()
        self.loop()
        self.assertEqual((self.risks(), self.bot._ballast.client.waiting()), ((50, 0), []))

    def test_a_fill_that_a_feed_also_reports_counts_once(self):
        feed = self.owner.call("POST", "feeds", name="Exchange", format="ccxt")["url"]

        def deliver(order):
            fill = {"id": order.order_id, "symbol": PAIR, "side": order.ft_order_side, "amount": order.filled, "price": order.safe_price}
            urllib.request.urlopen(feed, json.dumps([{**fill, "datetime": now().isoformat()}]).encode()).close()

        self.start()
        self.assertTrue(self.confirm(5))
        trade, entry = self.open_trade(5)
        self.end(trade, entry)
        self.loop()
        deliver(entry)
        self.assertEqual(self.risks(), (50, 0))
        self.end(trade, leaving := self.place(trade, "sell", 5, 110.0), closes=True)
        deliver(leaving)
        self.loop()
        self.assertEqual((self.equity(), self.risks()), (10_050, (0, 0)))

    def test_the_loop_does_not_wait_for_a_server_that_hangs(self):
        self.start()
        self.relay.fault = "hang"
        self.end(*self.open_trade(1))
        self.bot.bot_loop_start(current_time=now())
        self.assertTrue(self.bot._ballast.sender.is_alive())
        self.relay.fault = None
        self.relay.mended.set()
        self.loop()
        self.assertEqual(self.risks(), (10, 0))

    def adjust(self, trade):
        return self.bot.adjust_trade_position(trade=trade, current_time=now(), current_entry_rate=100.0, min_stake=10)

    def test_additions_and_moved_entries_are_judged(self):
        self.start()
        trade, entry = self.open_trade(5)
        self.end(trade, entry)
        self.bot.adjustment = (5000.0, "more")
        stake, tag = self.adjust(trade)
        self.assertEqual((round(stake, 4), tag), (1000, "more"))
        addition = self.place(trade, "buy", 10)
        self.assertIsNone(self.adjust(trade))

        def move(rate, is_entry=True):
            return self.bot.adjust_order_price(trade=trade, order=addition, proposed_rate=rate, current_order_rate=100.0, is_entry=is_entry)

        addition.safe_remaining = 5
        self.assertEqual(move(101.0), 101)
        addition.safe_remaining = 10
        self.assertEqual((move(105.0), move(105.0, is_entry=False)), (100, 105))

    def test_a_strategys_own_callbacks_cannot_undo_the_veto(self):
        class Own(Plain):
            def custom_stake_amount(self, **kwargs):
                return 300.0

            def confirm_trade_entry(self, pair, **kwargs):
                return {PAIR: True, "SOL/USDT": False}[pair]

        self.start(Own)
        self.assertEqual(self.stake(), 300)
        self.assertEqual([self.confirm(11), self.confirm(1, "SOL/USDT"), self.confirm(11, "BTC/USDT")], [False] * 3)
        self.assertEqual(self.stake(pair="XRP/USDT", min_stake=1001), 0)
        with mock.patch("ballast._save", side_effect=OSError("disk full")):
            self.assertIs(self.confirm(1, "ADA/USDT"), False)
        self.assertRaisesRegex(TypeError, "first", type, "Backwards", (IStrategy, BallastMixin), {})

    def test_an_entry_that_needs_approval_is_vetoed(self):
        self.policy(approval_value=100)
        self.start()
        self.assertEqual((self.stake(500), self.confirm(5, "SOL/USDT")), (0, False))
        self.assertEqual(self.owner.call("GET", "orders", status="held")["orders"], [])

    def test_only_a_live_run_moves_the_live_book(self):
        for mode in ("backtest", "hyperopt", "webserver"):
            self.start(mode=mode)
            self.assertEqual((self.stake(), self.confirm(1000)), (5000, True))
            self.end(*self.open_trade(1000))
        self.assertEqual((self.relay.requests, (self.folder / "ballast").exists()), ([], False))
        self.trades.clear()
        self.start(mode="dry_run")
        self.assertTrue(self.confirm(5))
        self.end(*self.open_trade(5))
        self.loop()
        self.assertEqual(self.risks(), (0, 0))
        self.assertEqual(self.owner.call("GET", "positions", provenance="paper")["open_risk"], 50)
