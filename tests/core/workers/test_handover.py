import asyncio

import pytest

from article_crawl.core.workers.handover import Handover


@pytest.mark.parametrize(("tasks", "groups"), [(4, [1, 1, 1, 1]), (14, [6, 3, 2, 1, 1, 1])])
def test_outcomes_cross_in_groups_only_while_tasks_queue(tasks, groups):
    async def sizes():
        handover, crossed, found = Handover(workers=2), 0, []
        outcomes = [handover.expect() for _ in range(tasks)]
        for outcome in outcomes:
            handover.put(outcome)
            await asyncio.sleep(0)
            if size := sum(each.done() for each in outcomes) - crossed:
                found.append(size)
                crossed += size
        return found

    assert asyncio.run(sizes()) == groups
