"""Ranking by meaning, with the real model."""

import json
import shlex
import shutil

import pytest

from pathrule_hooks.index.semantic.model_files import NAME, TOKENIZER, WEIGHTS
from tests.model import downloaded_model, needs_runtime
from tests.sandbox import wait_until
from tests.server.remote import remote_server

pytestmark = needs_runtime

# They have no word in common.
PROMPT = "how long do customers have to return an order and get their money back?"
TITLE, BODY = "Refund policy", "REFUNDS: we reimburse a buyer's purchase within thirty days."
OTHERS = {
    "Deploys": "Production is released from the main branch each Tuesday.",
    "Logging": "Write structured log lines with a request identifier.",
}


@pytest.fixture(scope="module")
def model():
    return downloaded_model()


@pytest.fixture
def shop(repo):
    repo.know("memories/refunds", BODY, title=TITLE)
    for title, body in OTHERS.items():
        repo.know(f"memories/{title.lower()}", body, title=title)
    return repo


@pytest.fixture
def warm_shop(shop, model):
    shop.sandbox.use_model(model)
    assert "words and meaning" in shop.pathrule("engine", "warm").stdout
    return shop


def ranking_line(repo):
    lines = repo.pathrule("doctor", check=False).stdout.splitlines()
    return next(line for line in lines if "prompts are matched" in line)


def test_a_memory_arrives_by_its_meaning_alone(warm_shop, client):
    block = warm_shop.session(client).prompt(PROMPT)
    assert BODY in block and not any(body in block for body in OTHERS.values())
    assert BODY not in warm_shop.session(client).prompt("rename this variable")
    assert "words and meaning" in ranking_line(warm_shop)


def test_a_memory_that_shares_a_word_by_chance_loses_score(shop, model):
    shop.know("memories/plants", "Water the office ferns on Mondays, from the main tap.")

    def score():
        found = shop.pathrule("explain", "rebase my commits onto main", "--json").stdout
        return next(i["score"] for i in json.loads(found)["items"] if "plants" in i["item"])

    by_words = score()
    shop.sandbox.use_model(model)
    shop.pathrule("engine", "warm")
    assert score() < by_words


def test_a_loose_paraphrase_is_enough_among_few_memories_but_not_among_many(warm_shop):
    warm_shop.know(
        "memories/disk", "PRUNE old Docker images when a build says ENOSPC.", title="No space left"
    )

    def arrives():
        warm_shop.pathrule("engine", "warm")
        return "PRUNE" in warm_shop.session().prompt("hard drive storage is full from containers")

    assert arrives()
    for number in range(45):
        warm_shop.know(f"memories/plan-{number}", f"Plan {number} is billed monthly.")
    assert not arrives()


def test_a_warm_engine_gives_each_prompt_what_a_cold_hook_does(warm_shop):
    prompts = [PROMPT, "which day do we ship to the live site?", "rename this variable", PROMPT]
    warm = [warm_shop.session().submit(prompt) for prompt in prompts]
    for prompt, block in zip(prompts, warm, strict=True):
        warm_shop.sandbox.forget_caches()
        assert warm_shop.session().submit(prompt) == block


def test_without_the_model_ranking_is_by_words(shop):
    assert BODY not in shop.session().prompt(PROMPT)
    assert BODY in shop.session().prompt("what is our refund policy?")
    assert "words alone: the model has not been downloaded" in ranking_line(shop)


def test_a_hook_makes_no_vectors_and_doctor_counts_the_missing(shop, model):
    shop.sandbox.use_model(model)
    assert BODY not in shop.session().prompt(PROMPT)
    assert "items not yet indexed by meaning: 3" in ranking_line(shop)


@pytest.mark.parametrize("whose", ["user", "workspace"])
def test_a_config_turns_it_off(warm_shop, whose):
    (warm_shop.sandbox if whose == "user" else warm_shop).configure("[semantic]\nenabled = false")
    assert BODY not in warm_shop.session().prompt(PROMPT)
    assert "`[semantic] enabled = false`" in ranking_line(warm_shop)


def test_a_config_names_a_copy_of_the_model(shop, model):
    shop.sandbox.configure('[semantic]\nmodel = "~/copy"')
    assert f"{shop.sandbox.home}/copy has no" in ranking_line(shop)
    (shop.sandbox.home / "copy").symlink_to(model)
    shop.pathrule("engine", "warm")
    assert BODY in shop.session().prompt(PROMPT)


@pytest.mark.parametrize("name", [WEIGHTS, TOKENIZER])
def test_a_damaged_model_is_named_and_words_still_rank(warm_shop, model, name):
    folder = warm_shop.sandbox.cache / NAME
    folder.unlink()
    shutil.copytree(model, folder)
    (folder / name).write_bytes((model / name).read_bytes()[:1000])
    assert BODY in warm_shop.session().prompt("what is our refund policy?")
    assert f"{name} is damaged" in ranking_line(warm_shop)


def test_damaged_vectors_are_made_again(warm_shop):
    (store,) = warm_shop.sandbox.cache.glob("vectors-*")
    store.write_bytes(b"damaged" * 1000)
    assert BODY in warm_shop.session().prompt("what is our refund policy?")
    warm_shop.pathrule("engine", "warm")
    assert BODY in warm_shop.session().prompt(PROMPT)


def test_vectors_follow_the_text_to_another_name_and_repo_but_not_past_an_edit(warm_shop):
    other = warm_shop.sandbox.repo("other")
    other.know("memories/renamed", BODY, title=TITLE)
    assert BODY in other.session().prompt(PROMPT)
    other.know("memories/renamed", "EDITED: indent with tabs.", title="Style")
    assert "EDITED" not in other.session().prompt(PROMPT)


def test_the_commands_and_tools_rank_as_a_hook_does(shop, model):
    shop.sandbox.use_model(model)
    first = json.loads(shop.pathrule("explain", PROMPT, "--json").stdout)["items"][0]
    assert first["item"] == "memory/refunds" and first["similarity"] > 0.4 and not first["words"]
    assert "memory/refunds" in shop.pathrule("search", PROMPT).stdout
    assert BODY in shop.mcp("pathrule_get_context", user_intent=PROMPT)


def test_review_finds_the_nearest_item_by_meaning(shop, model):
    shop.sandbox.use_model(model)
    shop.mcp("pathrule_write", kind="rule", title="Returns", body=f"Say {PROMPT}")
    assert "memory/refunds" in shop.pathrule("review", stdin="s\n").stdout


@pytest.mark.slow
def test_a_remote_server_makes_its_own_vectors(shop, model):
    shop.sandbox.use_model(model)
    for number in range(70):  # more than a call would make
        shop.know(f"corrections/filler-{number}", f"Shelf {number} holds the walnuts.")
    with remote_server(shop) as remote:
        assert BODY in remote.call("pathrule_get_context", user_intent=PROMPT)


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("refactor the webhook handler", True),
        ("the auth middleware is flaky", True),
        ("oops i pushed the aws key to github", True),
        ("Failed webhooks are retried five times with backoff.", True),
        ("verwijder de oude bestanden in deze map", False),
        ("tolong perbaiki halaman pembayaran ini", False),
        ("corrige o erro do pagamento", False),
    ],
)
def test_jargon_does_not_make_english_foreign(repo, model, text, is_english):
    repo.sandbox.use_model(model)
    repo.know("memories/english", BODY, title=TITLE)
    repo.know("memories/same", text)
    items = json.loads(repo.pathrule("explain", text, "--json").stdout)["items"]
    assert [item.get("similarity") is not None for item in items] == [is_english] * 2


FOREIGN = {
    "Spanish": (
        "Las facturas se numeran por serie y nunca se borran.",
        "Los despliegues a producción se hacen los martes.",
        ["¿cómo se numeran las facturas?", "cambia el color del botón", "añade una prueba"],
    ),
    "French": (
        "Les factures sont numérotées par série et ne sont jamais supprimées.",
        "Les déploiements en production ont lieu le mardi.",
        ["comment sont numérotées les factures ?", "change la couleur du bouton de connexion"],
    ),
    "Japanese": (
        "請求書は連番で管理し、削除しない。",
        "本番へのデプロイは火曜日に行う。",
        ["請求書の連番を直して", "ボタンの色を変えて"],
    ),
}


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_get_the_same_as_without_the_model(repo, model, language):
    first, second, prompts = FOREIGN[language]
    repo.know("memories/a", first)
    repo.know("memories/b", second)
    by_words = [repo.session().prompt(prompt) for prompt in prompts]
    assert first in by_words[0]
    repo.sandbox.use_model(model).forget_caches()
    repo.pathrule("engine", "warm")
    assert [repo.session().prompt(prompt) for prompt in prompts] == by_words


@pytest.mark.processes
def test_a_sessions_start_is_enough_for_its_first_prompt_to_have_vectors(shop, model):
    shop.sandbox.use_model(model)
    session = shop.session()
    session.send("SessionStart", source="startup")
    wait_until(lambda: any(shop.sandbox.cache.glob("vectors-*")), 60)
    wait_until(lambda: "no vector yet" not in ranking_line(shop))
    assert BODY in session.prompt(PROMPT)


@pytest.mark.processes
def test_a_tool_event_does_not_load_the_model(warm_shop):
    sandbox, session = warm_shop.sandbox.turn_engine_off(), warm_shop.session()

    def imports(event, **fields):
        command = sandbox.hook_command("claude-code", event).replace(" -I ", " -X importtime -I ")
        return sandbox.run_hook(command, session.payload(event, **fields), warm_shop.root).stderr

    assert "onnxruntime" in imports("UserPromptSubmit", prompt=PROMPT)
    for event in ("PreToolUse", "PostToolUse"):
        listed = imports(event, tool_name="Bash", tool_input={"command": "cat refunds.py"})
        assert "pathrule_hooks" in listed and "onnxruntime" not in listed


@pytest.mark.slow
@pytest.mark.processes
@pytest.mark.skipif(not shutil.which("strace"), reason="it needs strace")
def test_the_engine_makes_the_vectors_and_nothing_opens_a_network_socket(shop, model, tmp_path):
    sandbox, log = shop.sandbox.use_model(model), tmp_path / "calls"
    hook = sandbox.hook_command("claude-code", "UserPromptSubmit")
    # It follows the engine that a hook starts, and sees the native libraries' calls too.
    strace = ["strace", "-DDf", "--seccomp-bpf", "-e", "trace=socket,listen", "-Ao", str(log)]

    def is_delivered():
        payload = shop.session().payload("UserPromptSubmit", prompt=PROMPT)
        traced = f"{shlex.join([*strace, 'sh', '-c', hook])} >answer 2>&1"
        sandbox.run("sh", "-c", traced, cwd=shop.root, stdin=payload)
        return BODY in shop.read("answer")

    wait_until(is_delivered, 120)
    sandbox.turn_engine_off()
    sandbox.kill_engine()
    assert is_delivered()
    calls = log.read_text()
    assert "listen(" in calls and "AF_UNIX" in calls and "AF_INET" not in calls
