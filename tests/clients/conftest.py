import os
from pathlib import Path

import pytest

from tests.clients.drivers import DRIVERS


@pytest.fixture
def programs():
    """Where `tests/run --clients` put the real clients. There, a missing one is a failure."""
    folder = os.environ.get("PATHRULE_TEST_CLIENTS")
    if not folder:
        pytest.skip("the real clients run under tests/run --clients")
    assert Path(folder, "claude").exists() and Path(folder, "codex").exists()
    return Path(folder)


@pytest.fixture
def shop(programs, repo):
    """Each body starts with a word that appears nowhere else, so that copies can be counted."""
    repo.know("rules/cents", "ROOT_RULE Prices are integer cents.", title="Money is whole cents")
    repo.know("rules/ddl", "DB_RULE Never drop a column.", title="Add only", paths=["db"])
    repo.know("rules/alt", "WEB_RULE Images have alt text.", title="Alt text", paths=["web"])
    repo.know("memories/refunds", "REFUND_MEMORY Five days.", title="Refund approval window")
    repo.know("memories/coupons", "COUPON_MEMORY They stack.", title="Coupon stacking order")
    repo.write("db/schema.sql", "CREATE TABLE carts (id INT);\n")
    repo.write("web/index.html", "<p>Shop</p>\n")
    repo.commit()
    return repo


@pytest.fixture
def agent(programs, shop, client):
    return DRIVERS[client](programs, shop)
