"""As much of an LSP client as it takes to edit one file."""

import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Editor:
    def __init__(self, server: Sequence[str | Path], file: Path) -> None:
        self.process = subprocess.Popen(
            [*server, "--background-index=false", "--log=error"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.uri = file.resolve().as_uri()
        self.text = file.read_text()
        self.version = self.requests = 0
        actions: Json = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
        features = {"codeAction": actions, "publishDiagnostics": {"relatedInformation": True}}
        root = file.resolve().parent.as_uri()
        self.ask("initialize", {"rootUri": root, "capabilities": {"textDocument": features}})
        self.tell("initialized", {})
        document = {"uri": self.uri, "languageId": "cpp", "version": 0, "text": self.text}
        self.tell("textDocument/didOpen", {"textDocument": document})
        self.diagnostics = self.await_diagnostics()

    def tell(self, method: str, params: Json, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, wanted: Callable[[Json], bool]) -> Json:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message: Json = json.loads(self.process.stdout.read(int(header.split()[1])))
            if wanted(message):
                return message
        raise EOFError("the language server has ended")

    def ask(self, method: str, params: Json) -> Any:
        self.requests += 1
        self.tell(method, params, id=self.requests)
        return self.receive(lambda each: "method" not in each and each["id"] == self.requests)[
            "result"
        ]

    def await_diagnostics(self) -> list[Json]:
        message = self.receive(
            lambda each: (
                each.get("method") == "textDocument/publishDiagnostics"
                and each["params"].get("version") == self.version
            )
        )
        return list(message["params"]["diagnostics"])

    def edit(self, text: str) -> None:
        """Changes the buffer, and not the file."""
        self.text = text
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        self.tell("textDocument/didChange", {**change, "wantDiagnostics": True})
        self.diagnostics = self.await_diagnostics()

    def close(self) -> None:
        self.ask("shutdown", {})
        self.tell("exit", {})
        self.process.communicate()
