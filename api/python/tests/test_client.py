import os
import subprocess
import sys
from datetime import datetime, timezone
from decimal import Decimal

from desk import Desk

from ballast import BallastError, Client, Fill, Unavailable

ENTRY = {"price": 50, "stop_loss": 48, "strategy_name": "Swing"}


def fill(fill_id, side="buy", quantity=10, price=50, symbol="AAPL", **more):
    return Fill(fill_id, symbol, side, quantity, price, datetime.now(timezone.utc), **more)


class ClientTest(Desk):
    def client(self, **options):
        return Client(self.folder / "outbox", **{"url": self.url, "token": self.token, "timeout": 60, "pause": 0, **options})

    def test_the_loop(self):
        bot = self.client()
        self.assertEqual(bot.brief("AAPL", "long", "Swing")["position_multiplier"], Decimal("0.5"))
        too_large = bot.check("AAPL", "buy", 100, **ENTRY)
        self.assertFalse(too_large)
        self.assertEqual((too_large.decision, too_large.max_quantity, too_large.limited_by), ("reduce", 50, ["trade_risk"]))
        answer = bot.check("AAPL", "buy", too_large.max_quantity, **ENTRY)
        self.assertTrue(answer)
        self.assertTrue(bot.record(fill("1", client_order_id=answer.client_order_id, fee=Decimal("0.1"))))
        self.assertEqual(self.risks(), (20, 80))
        self.assertTrue(bot.release(answer) and bot.move_stop("AAPL", 49) and bot.mark({"AAPL": 51}))
        self.assertEqual(self.risks(), (10, 0))
        self.assertEqual([p["unrealized_pnl"] for p in bot.positions()], [10])
        bot.record(fill("2", "sell", price=50.3))
        self.assertEqual(self.equity(), Decimal("10002.9"))

    def test_no_answer_blocks_entries_and_never_exits(self):
        for fault in ["down", "hang", (502, b"<html>"), (200, b"<html>"), (200, b"{}"), (307, b"")]:
            with self.subTest(fault):
                self.relay.fault, bot = fault, self.client(timeout=0.05)
                self.assertEqual(bot.check("AAPL", "buy", 1, **ENTRY).decision, "deny")
                self.assertTrue(bot.check("AAPL", "sell", 1, reduce_only=True))
                self.assertFalse(bot.record(fill(str(fault))))
        self.assertNotIn("/elsewhere", self.relay.requests)
        self.relay.fault = None
        self.assertEqual([p["quantity"] for p in self.client().positions()], [60])

    def test_an_exit_is_allowed_again_and_again_and_reserves_once(self):
        bot = self.client()
        bot.record(fill("1"))
        for _ in range(2):
            self.assertEqual(bot.check("AAPL", "sell", 10, reduce_only=True).limited_by, [])
        self.assertEqual(self.owner.call("GET", "room")["reserved_orders"], 1)
        self.assertTrue(bot.check("MSFT", "sell", 10, reduce_only=True), "the server does not know this position")
        self.assertRaisesRegex(ValueError, "quantity", bot.check, "AAPL", "sell", reduce_only=True)

    def test_a_silent_server_is_waited_for_once(self):
        self.relay.fault, bot = "down", self.client(timeout=0.05, pause=60)
        for _ in range(3):
            self.assertRaises(Unavailable, bot.brief, "AAPL", "long", "Swing")
        self.assertEqual(len(self.relay.requests), 1)

    def test_a_retry_after_a_lost_reply_counts_once(self):
        bot = self.client()
        self.relay.faults = ["lose the reply", (503, b'{"code": "unavailable", "detail": "Retry."}')]
        answer = bot.check("AAPL", "buy", 20, **ENTRY)
        self.assertEqual(self.risks(), (0, 40))
        self.relay.faults = ["lose the reply"]
        self.assertTrue(bot.record(fill("1", client_order_id=answer.client_order_id)))
        self.assertEqual(self.risks(), (20, 20))

    def test_an_order_whose_answer_never_came_gives_its_room_back(self):
        bot = self.client(timeout=2)
        self.relay.faults, self.relay.fault = ["lose the reply"], "down"
        self.assertFalse(bot.check("AAPL", "buy", 20, **ENTRY))
        self.assertEqual(self.risks(), (0, 40))
        self.relay.fault = None
        self.assertTrue(self.client().flush())
        self.assertEqual(self.risks(), (0, 0))

    def test_fills_outlive_a_killed_bot_and_count_before_its_next_entry(self):
        self.policy(max_daily_loss=150)
        self.relay.fault = "down"
        script = """if True:
            import ballast, datetime, os, sys
            bot, now = ballast.Client(sys.argv[1], timeout=0), datetime.datetime.now(datetime.timezone.utc)
            bot.record(ballast.Fill("1", "AAPL", "buy", 10, 62, now), ballast.Fill("2", "AAPL", "sell", 10, 50, now))
            os._exit(9)"""
        env = {**os.environ, "BALLAST_URL": self.url, "BALLAST_TOKEN": self.token}
        killed = subprocess.run([sys.executable, "-c", script, self.folder / "outbox"], env=env, capture_output=True)
        self.assertEqual(killed.returncode, 9, killed.stderr)
        self.relay.fault = None
        answer = self.client().check("AAPL", "buy", **ENTRY)
        self.assertEqual((answer.max_quantity, answer.limited_by), (15, ["daily_loss"]))

    def test_fills_outlive_their_token(self):
        old = self.new_token()
        self.owner.call("DELETE", f"tokens/{old['id']}")
        bot = self.client(token=old["token"])
        self.assertFalse(bot.record(fill("1")))
        self.assertEqual(bot.check("AAPL", "buy", 1, **ENTRY).limited_by, ["unauthenticated"])
        self.assertEqual(len(self.client().positions()), 1)

    def test_a_refused_fill_is_kept_and_blocks_entries_until_it_is_mended(self):
        bot = self.client()
        self.assertFalse(bot.record(fill("1", symbol="US30"), fill("2")))
        self.assertEqual([p["symbol"] for p in bot.positions()], ["AAPL"])
        [kept] = bot.waiting()
        answer = bot.check("AAPL", "buy", 1, **ENTRY)
        self.assertEqual(answer.limited_by, ["fill_refused"])
        self.assertRegex(answer.reasons[0], f"{kept.name}.*multiplier")
        self.assertTrue(bot.check("AAPL", "sell", 10, reduce_only=True))
        self.owner.call("POST", "instruments/terms", symbol="US30", multiplier=1)
        self.assertTrue(bot.check("AAPL", "buy", 1, **ENTRY))
        self.assertEqual(len(bot.positions()), 2)

    def test_a_backtest_moves_no_live_figure_even_if_a_live_client_sends_its_fills(self):
        bot = self.client(provenance="backtest")
        self.assertTrue(bot.check("AAPL", "buy", 10, **ENTRY))
        self.assertTrue(bot.check("AAPL", "sell", 10, reduce_only=True))
        self.relay.fault, bot.timeout = "down", 0
        bot.record(fill("1"), fill("2", "sell", 5, 10))
        self.relay.fault = None
        self.assertTrue(self.client().flush())
        self.assertEqual((self.equity(), self.risks()), (10_000, (0, 0)))
        self.assertEqual(len(self.client(provenance="backtest").positions()), 1)

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(ValueError, "Agents page", self.client, token="secret")
        self.assertRaisesRegex(ValueError, "url must be", self.client, url="localhost:8080")
        with self.assertRaises(BallastError) as refusal:
            self.client().brief("AAPL", "up", "Swing")
        self.assertEqual((refusal.exception.code, refusal.exception.field), ("invalid_argument", "direction"))
        for quantity in (0, -1, float("nan")):
            self.assertEqual(self.client().check("AAPL", "buy", quantity, **ENTRY).limited_by, ["invalid_argument"])
