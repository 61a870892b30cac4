"""A prompt that the real client expands."""

from tests.clients.drivers import DRIVERS, copies
from tests.sandbox import front_matter


def test_a_skill_brings_the_rules_for_the_paths_that_it_names(agent, shop):
    home, prompt = (".agents", "use $migrate") if agent.name == "codex" else (".claude", "/migrate")
    skill = front_matter("SKILL_BODY Change db/schema.sql.", name="migrate", description="Migrate")
    shop.write(f"{home}/skills/migrate/SKILL.md", skill)
    first = agent.run(prompt).requests[0]
    assert [copies(first, word) for word in ("SKILL_BODY", "DB_RULE", "WEB_RULE")] == [1, 1, 0]


def test_a_commands_arguments_complete_its_paths(programs, shop):
    shop.write(".claude/commands/ops/fix.md", "Mend $1/index.html.\n")
    first = DRIVERS["claude-code"](programs, shop).run("/ops:fix db web").requests[0]
    assert copies(first, "Mend web/index.html") == 1
    assert (copies(first, "WEB_RULE"), copies(first, "DB_RULE")) == (1, 0)
