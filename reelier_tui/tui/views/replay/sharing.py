"""The actions of the Receipt tab: copying, saving, pushing and verifying."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.receipts.ledger import PushKind
from reelier_tui.receipts.signing import verify_file
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.replay.detail import Tab
from reelier_tui.tui.views.replay.receipt import sign
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.view import ReplayView
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.widgets.dialogs import Ask, Confirm
from reelier_tui.tui.widgets.lines import Line, plain
from reelier_tui.workspace.sharing import PushPlan, plan_push, push
from reelier_tui.workspace.verdicts import run_verdict

_MOST_LISTED = 6


class SharingActions(ResultActions[ReplayView]):
    _folder = "receipts"
    """Where a receipt was last saved."""

    @property
    def finished(self) -> Run:
        if self.view.run is None or self.view.run.record is None:
            raise ReelierError("there is no finished run here", remedy=f"{self.shell.keymap.key('replay')} replays.")
        return self.view.run

    def can_show_receipt(self) -> bool:
        return bool(self.finished) and self.view.detail.tab is not Tab.RECEIPT

    def do_show_receipt(self) -> None:
        self.view.show_tab(Tab.RECEIPT)
        self.view.focus_pane(self.view.detail.receipt)

    async def copy_receipt(self) -> None:
        run = self.finished
        receipt, record = await sign(run), run.record
        assert record
        verdict = run.verdict or await in_thread(partial(run_verdict, run.file, record))
        self.copy(receipt.markdown(drifted=verdict.drifted), "the receipt as Markdown")

    async def do_save_receipt(self) -> None:
        run, project = self.finished, self.state.project
        receipt = await sign(run)

        def check(text: str) -> list[Line]:
            if not text.strip() or (folder := project.absolute(text.strip())).is_file():
                raise ReelierError("name a folder, and not a file")
            return [[(project.shown(folder / name), "dim")] for name in receipt.files]

        lines = [["A page that any static host can serve, and its signed JSON. Nothing is sent."]]
        if text := await self.shell.ask(Ask("Save the receipt in a folder", lines, value=self._folder, check=check)):
            page, _ = await in_thread(partial(receipt.save, project.absolute(text.strip())))
            self._folder = text.strip()
            self._note(run, ["Saved ", (project.shown(page), "bold")])

    async def do_verify(self) -> None:
        run, project = self.finished, self.state.project
        receipt = await sign(run)
        saved = project.absolute(self._folder) / f"{receipt.address}.html"

        def check(text: str) -> list[Line]:
            if text.strip() and not project.absolute(text.strip()).is_file():
                raise ReelierError("there is no such file")
            return [[("Enter verifies that file." if text.strip() else "Enter verifies the one shown.", "dim")]]

        lines = [["The page or the JSON of any receipt, yours or another's. Leave it empty for the one shown."]]
        ask = Ask("Verify a receipt", lines, value=project.shown(saved) if saved.is_file() else "", check=check)
        if (text := await self.shell.ask(ask)) is None:
            return
        path = project.absolute(text.strip()) if text.strip() else None
        try:
            verified = await in_thread(partial(verify_file, path) if path else receipt.verify)
        except ReelierError as error:
            said: list[Line] = [
                [(" NOT VERIFIED ", "bad bold reverse"), f" {_name(path)}"],
                [],
                [error.without_place],
            ]
            await self.shell.ask(Confirm("Verify a receipt", said, danger=True))
            return
        whose = f", which is {'' if verified.mine else 'not '}yours."
        found: list[Line] = [[(" VERIFIED ", "good bold reverse"), f" {_name(path)}"], [], [verified.says]]
        found += [["Signed by the key ", (verified.key_id, "bold"), whose], [], [(verified.caveat, "dim")]]
        await self.shell.ask(Confirm("Verify a receipt", found))

    async def do_push(self) -> None:
        run = self.finished
        plan = await in_thread(partial(plan_push, run.file))
        if not plan.has_key:
            save = self.shell.keymap.key("save_receipt")
            remedy = f"Set it and start Reelier again, or save the receipt as a page with {save}."
            raise ReelierError(f"{plan.url} needs REELIER_CLOUD_KEY, so nothing was sent", remedy=remedy)
        if not plan.requests:
            self.shell.tell(f"{plan.url} has every run already.")
        elif await self.shell.ask(dialog := _AskToPush(plan)):
            self.shell.tasks.start(partial(self._push, run, plan.url, dialog.share))

    async def _push(self, run: Run, url: str, share: bool) -> None:
        """One request at a time, so that quitting stops it between two."""
        requests, rejected = push(run.file, share=share, dry_run=False), 0
        with self.shell.activity.track(f"push {run.file.name}") as work:
            try:
                while pushed := await in_thread(partial(next, requests, None)):
                    work.done += pushed.kind is PushKind.RUN
                    rejected += (refused := pushed.kind is PushKind.REJECTED)
                    if pushed.link or refused:
                        self._note(run, [(f"{pushed.message}  ", "bad" if refused else ""), (pushed.link, "bold")])
            except ReelierError as error:
                self._note(run, [(one_line(Redactor().text(f"✗ {error}"), 600), "bad")])
                return
        outcome = (f", and it rejected {rejected:,}." if rejected else ".", "bad" if rejected else "")
        self._note(run, [f"Pushed {plural(work.done, 'run')} to ", (url, "bold"), outcome])

    def _note(self, run: Run, line: Line) -> None:
        run.shared.insert(0, line)
        self.view.refill()
        if self.view.run is not run or self.view.detail.tab is not Tab.RECEIPT or not self.view.display:
            self.shell.tell(plain(line))


class _AskToPush(Confirm):
    """Shows where a push goes and what it holds. Space asks for a public link too."""

    def __init__(self, plan: PushPlan) -> None:
        self.share = False
        self._plan = plan
        super().__init__("Push to a ledger?", self._lines(), "push")
        self.hints = [("y", "push"), ("space", "public link"), ("n", "no")]

    def press(self, key: str) -> bool:
        if key != "space":
            return super().press(key)
        self.share = not self.share
        self.text.show(self._lines())
        return True

    def _lines(self) -> Sequence[Line]:
        sent = [one.message.removeprefix("would send ") for one in self._plan.requests]
        if len(sent) > _MOST_LISTED:
            sent[2:-2] = [f"{plural(len(sent) - 4, 'more run')}"]
        lines: list[Line] = [["To ", (self._plan.url, "warn bold")], [], *([f"  {text}"] for text in sent), []]
        if self._plan.requests[0].kind is PushKind.SKILL:
            lines.append(["The skill file has its arguments as written, with secrets masked."])
        lines += [["A run has no arguments and no results. A push cannot be undone."], []]
        box = ("[x] ", "warn bold") if self.share else ("[ ] ", "dim")
        return [*lines, [box, "Ask for a public link, which anyone can open"]]


def _name(path: Path | None) -> str:
    return path.name if path else "the receipt as it would be saved"
