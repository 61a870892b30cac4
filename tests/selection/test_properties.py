"""Seeded workspaces and tasks, against what every selection promises."""

import random
import re

import pytest

from pathrule_hooks.context.tasks import make_task
from pathrule_hooks.index.fresh import open_complete
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.index.text.tokens import count_tokens
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import PROMPT, REFILL, START, TOOL, WHOLE, Budget
from pathrule_hooks.selection.select import select
from tests.index.vocabulary import install_vocabulary

WORDS = "refund coupon webhook invoice cache deploy schema token 支付失败 🎉 0xDEADBEEF".split()
FOLDERS = ["", "api", "api/billing", "api-v2", "web", "web/cart"]
KINDS = ["rules"] * 3 + ["memories"] * 3 + ["corrections", "skills"]


def is_under(path, folder):
    return not folder or f"{path}/".startswith(f"{folder}/")


@pytest.mark.parametrize("seed", range(12))
def test_budget_scope_and_once_only(in_process, seed):
    chance, root, items = random.Random(seed), str(in_process.root), {}
    install_vocabulary()

    def text(length):
        return " ".join(chance.choices(WORDS, k=length))

    for number in range(chance.choice([1, 10, 60, 400])):
        kind, folder = chance.choice(KINDS), chance.choice(FOLDERS)
        body = f"<{number}> {text(chance.choice([3, 30, 150, 900]))} </{number}>"
        in_process.know(f"{kind}/{number}", body, title=text(4), paths=[folder or "/"])
        items[number] = (kind, folder)
    index = open_complete(Scan(root))
    for _ in range(6):
        delivered, sent, titled = Delivered(), [], []
        cwd, tokens = chance.choice(FOLDERS), chance.choice([200, 700, 2000, 100_000])
        for _ in range(10):
            occasion = chance.choice([PROMPT, PROMPT, TOOL, START, REFILL])
            touched = [f"{chance.choice(FOLDERS[1:])}/file"] if occasion == TOOL else []
            task = make_task(
                index,
                occasion,
                root,
                f"{root}/{cwd}",
                prompt=text(3) if occasion == PROMPT else "",
                touched=[f"{root}/{path}" for path in touched],
            )
            selection = select(index, task, delivered, Budget(tokens))
            block = render(selection)
            assert count_tokens(block) <= tokens and len(block.encode()) <= 9500
            delivered.add(selection.marks())
            whole = re.findall(r"<(\d+)>", block)
            assert whole == re.findall(r"</(\d+)>", block)
            assert len(whole) == sum(part.form == WHOLE for part in selection.parts)
            for part in selection.parts:
                kind, folder = items[int(part.key.partition("/")[2])]
                assert is_under(folder, cwd) or any(is_under(p, folder) for p in [cwd, *touched])
                assert part.text in block and (kind, part.form) != ("skills", WHOLE)
                (sent if part.form == WHOLE else titled).append(part.key)
            binding = {
                f"rule/{n}" for n, (k, f) in items.items() if k == "rules" and is_under(cwd, f)
            }
            if tokens >= 2000 and block:
                assert binding <= {*sent, *titled} or "more rules also bind" in block
        assert len(sent) == len(set(sent)) and len(titled) == len(set(titled))
