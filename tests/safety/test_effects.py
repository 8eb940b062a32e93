import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.skill.model import Effect, stricter
from tests.safety.tool_names import DESTROYS, READS, WRITES
from tests.skill.examples import JSON

READ_ONLY = {"readOnlyHint": True}


def verdict(tool, args=None, annotations=None):
    judgement = judge(tool, args or {}, annotations or {})
    return "unknown" if judgement.unknown else judgement.effect.label


def test_no_write_is_a_read_but_those_whose_names_cannot_show_it():
    assert {tool for tool in WRITES if verdict(tool) == "read"} == {"get_lock", "count_up"}


def test_nobody_can_overrule_a_destructive_name():
    assert {tool for tool in DESTROYS if judge(tool, {}, READ_ONLY).overrule is not Overrule.NOBODY} == set()


def test_most_reads_need_no_question_and_none_is_beyond_overruling():
    assert sum(verdict(tool) == "read" for tool in READS) >= 0.87 * len(READS)
    assert {tool for tool in READS if verdict(tool) == "destructive"} == set()


@pytest.mark.parametrize(
    ("expected", "tools"),
    [
        (
            "read",
            "getHTTPStatus merge_request_get order_status commit_history get_click_stats has_access page_snapshot",
        ),
        ("write", "get_or_create mark_all_notifications_read issueCreate list_item_update post_status unresolve hset"),
        ("destructive", "userDelete find_and_delete cache_clear flushall bulkdelete http.delete"),
        ("unknown", "frobnicate find_and_frobnicate squash_history prepare_query_plan sort_list disk_snapshot 删除 _"),
    ],
)
def test_the_grammar_of_a_name(expected, tools):
    assert {tool: verdict(tool) for tool in tools.split()} == dict.fromkeys(tools.split(), expected)


@pytest.mark.parametrize(
    ("tool", "annotations", "expected", "overrule"),
    [
        ("open_nodes", READ_ONLY, "read", Overrule.GRANT),
        ("get_create_fields", READ_ONLY, "read", Overrule.GRANT),
        ("resolve-library-id", READ_ONLY, "read", Overrule.GRANT),
        ("open_nodes", {"readOnlyHint": "true"}, "unknown", Overrule.GRANT),
        ("create_issue", READ_ONLY, "write", Overrule.PERSON),
        ("get_issue", {"readOnlyHint": False}, "write", Overrule.PERSON),
        ("get_issue", {"readOnlyHint": True, "destructiveHint": True}, "read", Overrule.GRANT),
        ("get_issue", {"readOnlyHint": False, "destructiveHint": True}, "destructive", Overrule.PERSON),
        ("delete_issue", {"readOnlyHint": True, "destructiveHint": True}, "destructive", Overrule.NOBODY),
        ("http.post", {}, "write", Overrule.GRANT),
        ("http.put", {}, "write", Overrule.PERSON),
    ],
)
def test_annotations_settle_the_unknown_and_never_loosen(tool, annotations, expected, overrule):
    assert (verdict(tool, {}, annotations), judge(tool, {}, annotations).overrule) == (expected, overrule)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a from t where note = 'drop table x'; ", "read"),
        ("WITH a AS (SELECT 1) SELECT * FROM a", "read"),
        ('SELECT updated_at, "delete", t.update FROM t -- delete', "read"),
        ("select replace(a, 'x', 'y'), date_add(d, interval 1 day), last_insert_id(), find_in_set(a, b)", "read"),
        ("SHOW CREATE TABLE t", "read"),
        ("MATCH (n:Person) RETURN n.set", "read"),
        ("select 1; insert into t values (1)", "write"),
        ("select * into b from a", "write"),
        ("select nextval('s')", "write"),
        ("select * from t for update", "write"),
        ("EXPLAIN ANALYZE update t set a = 1 where b", "write"),
        ("select writefile('a', 'b')", "write"),
        ("select query_to_xml('delete from t', true, true, '')", "write"),
        ("select 1 grant all on t to x", "write"),
        ("PRAGMA journal_mode=wal", "write"),
        ("MATCH (n) SET n.a = 1", "write"),
        ("with d as (delete from t returning *) select * from d", "destructive"),
        ("alter table t drop column c", "destructive"),
        ("select pg_terminate_backend(1)", "destructive"),
        ("select '\\'; drop table t; --'", "destructive"),
        ("SeLeCt 1;DeLeTe/**/FrOm t", "destructive"),
        ("select 1 /*!50000 ; drop table t */", "destructive"),
    ],
)
def test_sql(sql, expected):
    assert verdict("execute_sql", {"sql": sql}) == verdict("read_query", {"query": sql}) == expected


@pytest.mark.parametrize(
    "phrase", ["delete account button", "how to drop table in postgres", "update from vendor", "is:open label:delete"]
)
def test_a_search_phrase_is_not_a_statement(phrase):
    assert verdict("search_issues", {"query": phrase}) == "read"


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("frobnicate", {"sql": "select 1"}, "unknown"),
        ("query", {"query": "what is our refund policy"}, "read"),
        ("get_data", {"query": "DELETE FROM t"}, "destructive"),
        ("issue_read", {"method": "get_comments"}, "read"),
        ("issue_read", {"method": "delete"}, "destructive"),
        ("task_info", {"action": "archive"}, "write"),
        ("task_info", {"action": "squash"}, "write"),
        ("list_events", {"action": "created"}, "read"),
        ("fetch", {"options": {"httpMethod": "PUT"}}, "write"),
        ("graphql", {"query": '{ a(x: "mutation {") { b } }'}, "read"),
        ("graphql", {"query": "# hi\nmutation { addStar(id: 1) { id } }"}, "write"),
        ("graphql", {"query": "mutation M($i: ID) { deleteIssue(id: $i) { id } }"}, "destructive"),
        ("aggregate", {"pipeline": [{"$out": "x"}]}, "destructive"),
        ("mongo_query", {"query": "db.users.updateOne({}, {})"}, "write"),
        ("get_messages", {"markAsRead": True}, "write"),
        ("get_messages", {"mark_read": "true"}, "write"),
        ("get_messages", {"mark_read": False, "include_deleted": True, "remove_duplicates": True}, "read"),
        ("get_doc", {"force_delete": True}, "destructive"),
        ("check_code", {"autofix": True}, "write"),
        ("get_report", {"output_file": "a.csv"}, "write"),
        ("get_report", {"output_format": "csv"}, "read"),
        ("get_output", {"command": "cd a && git push --force"}, "write"),
        ("get_output", {"argv": ["rm", "-rf", "x"]}, "destructive"),
        ("http.get", {"url": "https://a.test/items/3/delete"}, "destructive"),
        ("http.get", {"url": "https://a.test/api?action=delete&id=3"}, "destructive"),
        ("http.get", {"url": "https://a.test", "headers": {"X-HTTP-Method-Override": "DELETE"}}, "destructive"),
        ("http.get", {"url": "https://a.test/api/chat.postMessage?text=x"}, "write"),
        ("http.get", {"url": "https://a.test/repos/acme/drop/issues?sort=update"}, "read"),
        ("http.get", {"url": "https://a.test/projects/click"}, "read"),
        ("http.get", {"url": "https://a.test/docs/delete"}, "read"),
        ("http.post", {"url": "https://a.test/rpc", "body": '{"method": "user.delete"}'}, "destructive"),
    ],
)
def test_arguments(tool, args, expected):
    assert verdict(tool, args) == expected


def test_an_endless_name_is_no_read_and_hides_no_destruction():
    assert judge("word " * 100_000 + "get", {}).unknown
    assert judge("word " * 100_000 + "delete", {}).overrule is Overrule.NOBODY


def test_the_reason_quotes_no_value():
    why = judge("find_and_replace", {"sql": "DROP TABLE payroll", "action": "send hunter2"}).why
    assert why == "its name says replace; its SQL has DROP; an argument says send"


@given(
    st.sampled_from(sorted(WRITES | DESTROYS)) | st.text(),
    st.dictionaries(st.sampled_from(["sql", "query", "url", "action", "body", "auto", "command"]) | st.text(), JSON),
)
def test_arguments_never_loosen_a_name_that_writes(tool, args):
    named, judged = judge(tool, {}), judge(tool, args)
    assert named.unknown or stricter(named.effect, judged.effect) is judged.effect
    assert not judged.unknown or judged.effect is Effect.DESTRUCTIVE
