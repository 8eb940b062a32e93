"""Each rule that judges a call's effect, with its exact reason, since stored grants are tied to that text."""

from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.safety.query_languages import graphql_signs
from reelier_tui.safety.signs import name_signs, name_words
from reelier_tui.safety.words import split_words, word_set
from reelier_tui.skill.model import Effect
from tests.safety.tables import check, each

R, W, D = Effect.READ, Effect.WRITE, Effect.DESTRUCTIVE
GRANT, PERSON, NOBODY = Overrule.GRANT, Overrule.PERSON, Overrule.NOBODY
LETTERS = {R: "r", W: "w", D: "d"}
UNKNOWN = (D, "nothing shows what it does", True, GRANT)


def spelled(signs):
    """Signs as `w:create d:drop`: the first letter of the effect, and the keyword."""
    return " ".join(dict.fromkeys(f"{LETTERS[sign.effect]}:{sign.keyword}" for sign in signs))


def test_the_words_of_a_name():
    assert word_set(" a b\n a") == {"a", "b"}
    assert split_words("getHTTPStatus-of_IDs v2 größe") == ["get", "http", "status", "of", "ids", "v", "gr", "öß", "e"]
    table = {
        "merge_request_diffs": "request diffs",
        "merge_request": "merge request",
        "drop_off_rate": "off rate",
        "git_force_push": "git overwrite",
        "flushall": "flush all",
        "bulkdelete": "bulk delete",
        "getset": "get and set",
        "hset": "set",
        "zrem": "remove",
        "hdel": "del",
        "unmerge": "undo",
        "recreate": "redo",
        "rerequest": "redo",
        **{word: word for word in ("reset", "remark", "replay", "return", "region", "upset", "overall", "getter")},
    }
    check(lambda name: " ".join(name_words(name)), table)


def test_names_that_read():
    table = {
        **each("get_post get_status_update merge_request_get run_get get_click_stats get_labels_and_comments", "r:get"),
        **each("list_items email_list_folders release_list change_request_list change_requests_list", "r:list"),
        **each("list_log list_release list_tool_call list_run size_list", "r:list"),
        **each("email_search release_search search_index search_code_review search_alert", "r:search"),
        **each("email_read release_read", "r:read"),
        **each("email_show release_show show_index_build", "r:show"),
        **each("git_status order_status commit_status", "r:status"),
        **each("log git_log", "r:log"),
        "release_view": "r:view",
        "check_domain": "r:check",
        "search_index_entries": "r:search",
        "commit_history": "r:history",
        "is_domain_available": "r:is",
        "page_snapshot": "r:snapshot",
        "my_web_page_snapshot": "r:snapshot",
        "take_screenshot": "r:screenshot",
        "get_a_and_list_b": "r:get r:list",
        "x_" * 63 + "get": "r:get",
        "belize_status": "r:status",
    }
    check(lambda name: spelled(name_signs(name)), table)


def test_names_that_write():
    table = {
        **each("create_issue issue_create get_or_create get_issue_create list_create_fields run_create", "w:create"),
        **each("list_item_update run_update run_item_update search_a_b_update update update_list", "w:update"),
        **each("delete_user get_delete_fields find_and_delete user_delete_list", "d:delete"),
        **each("clear_cache search_index_clear run_cache_clear run_clear", "d:clear"),
        **each("post_status post_item_update", "w:post"),
        **each("resolve_thread resolve_thread_by_id resolve", "w:resolve"),
        **each("log_event", "w:log"),
        **each("release_to_list release_status_page", "w:release"),
        **each("commit_log commit_docs commit_documentation", "w:commit"),
        "check_in": "w:check in",
        "check_out_book": "w:check out",
        "check_off": "w:check off",
        "check_in_create": "w:create w:check in",
        "list_click": "w:click",
        "get_a_b_click": "w:click",
        "get_create_a_delete_b": "d:delete w:create",
        "set_cache_clear": "w:set d:clear",
        "set_create": "w:create w:set",
        "clear_create": "w:create d:clear",
        "resolve_create_id": "w:create",
        "archive_list": "w:archive",
        "create_delete": "d:delete w:create",
        "create_a_and_update_b": "w:create w:update",
        "frobnicate_and_create": "w:create",
        "x_" * 64 + "delete": "d:delete",
    }
    check(lambda name: spelled(name_signs(name)), table)


def test_names_that_show_nothing():
    names = """
        frobnicate find_and_frobnicate find_and_comments get_a_and_frobnicate get_a_and_x_comments labels_a_and_comments
        frobnicate_and_get get_create_fields get_a_create_b run run_status run_update_x sleep_host
        ship_wait x_to_list a_b_to_list sort_list a_b_sort_list prepare_query_plan optimize_query optimize_status
        query_run list_exec list_a_b_exec show_notification show_dialog show_toast show_popup show_alert list_archive
        list_sort search_index_build search_alert_build search_cache_warm is status_of_health snapshot disk_snapshot
        squash_history take_history email_screenshot build_log order_docs email_search_x order_x
        itemize_status
    """
    check(name_signs, each(f"{names} {'x_' * 64}get", ()))


def test_graphql():
    table = {
        "mutation (a)": "",
        "{}": "",
        "query Q { a }": "r:query",
        '{ a(x: "} mutation {") }': "r:query",
        "# } mutation {\n{ a }": "r:query",
        "mutation { getA(id: 1) { id } }": "w:mutation",
        "mutation { addStar(id: 1) { id } }": "w:mutation w:add",
        "mutation M($a: B) { deleteAll }": "w:mutation d:delete",
        "query { deleteLog(a: 1) } mutation { a }": "w:mutation",
    }
    check(lambda text: spelled(graphql_signs(text)), table)


def test_names_methods_and_annotations_together():
    select = {"sql": "select 1"}
    for call, expected in [
        (("http.get", {}), (R, "its method is GET", False, GRANT)),
        (("http.post", {}), (W, "its method is POST", False, GRANT)),
        (("http.put", {}), (W, "its method is PUT", False, PERSON)),
        (("http.delete", {}), (D, "its method is DELETE", False, NOBODY)),
        (("http.post", {"op": "add"}), (W, "its method is POST; an argument says add", False, PERSON)),
        (("send_and_add", {}), (W, "its name says add and send", False, PERSON)),
        (("add", {"op": "rm"}), (D, "its name says add; an argument says rm", False, NOBODY)),
        (("x", {}, {"readOnlyHint": True}), (R, "its server says it only reads", False, GRANT)),
        (("get", {}, {"readOnlyHint": False}), (W, "its server says it writes", False, PERSON)),
        (("get", {}, {"destructiveHint": True}), (D, "its server says it may destroy", False, PERSON)),
        (("x", {}, {"readOnlyHint": "true", "destructiveHint": False}), UNKNOWN),
        (("sql", select), (R, "its SQL has SELECT", False, GRANT)),
        (("run_my_sql", select), (R, "its SQL has SELECT", False, GRANT)),
        (("graphql", {"query": "{ a }"}), (R, "its GraphQL has query", False, GRANT)),
        (("get_rows", select), (R, "its name says get", False, GRANT)),
        *(((tool, select), UNKNOWN) for tool in ("x", "_", "my_sql", "run_sql_x")),
    ]:
        assert judge(*call)[:4] == expected, call


def writes(args, tool="get"):
    """The effect and the reason for a call of a reading tool, or nothing if it stays a read."""
    judgement = judge(tool, args)
    return "" if judgement.effect is R or judgement.unknown else f"{LETTERS[judgement.effect]}:{judgement.why}"


def test_switches():
    table = {
        **{f"{verb}_after": f"d:a switch says {verb}" for verb in ("delete", "purge", "destroy")},
        **{f"{verb}_it": f"w:a switch says {verb}" for verb in ("create", "upsert", "mark", "write", "save")},
        **{verb: f"d:a switch says {verb}" for verb in ("remove", "drop")},
        **{verb: f"w:a switch says {verb}" for verb in ("fix", "apply", "update")},
        "autofix": "w:a switch says fix",
        "force_delete": "d:a switch says delete",
        **each("remove_duplicates update_x force include_deleted _", ""),
    }
    check(lambda key: writes({key: True}), table)
    check(lambda value: writes({"delete": value}), {"true": "d:a switch says delete", False: "", 1: "", "no": ""})


def test_text_arguments():
    save, drop, out = "w:an argument says where to save", "d:its SQL has DROP", "d:its pipeline has $out"
    table = {
        **{(f"action_{end}", "rm"): "d:an argument says rm" for end in ("name", "type", "text", "string", "override")},
        ("x_http_method_override", "DELETE"): "d:an argument says delete",
        **{(key, "rm"): "" for key in ("name", "action_x", "_")},
        **{(key, "a"): save for key in ("save_path", "output_file", "out_filename", "out_x_dir", "save_to", "save_as")},
        ("output_file", ""): "",
        ("output_format", "a"): "",
        ("input_file", "a"): "",
        ("action", "get"): "",
        ("action", "squash_x"): "w:an argument says squash",
        ("operation", "squash"): "w:an argument says squash",
        ("action", "x_squash"): "",
        ("action", "email_search"): "",
        ("command", "squash"): "",
        ("action", "archive"): "w:an argument says archive",
        ("mode", "archive"): "",
        ("mode", "append"): "w:an argument says append",
        ("mode", "overwrite"): "d:an argument says overwrite",
        ("command", "a b c; a b rm"): "d:an argument says rm",
        ("command", "a b c\nrm"): "d:an argument says rm",
        ("command", "a b c rm"): "",
        **{(key, "drop table t"): drop for key in ("query", "body", "document")},
        ("command", "with a as (select nextval(1)) select 1"): "w:its SQL has a nextval function",
        ("note", "drop table t"): "",
        **{(key, "vacuum"): "w:its SQL has VACUUM" for key in ("sql", "ddl")},
        ("query", "vacuum"): "",
        ("query", "db.a.deleteMany({})"): "d:its query calls delete",
        ("query", "db.a.find({})"): "",
        ("query", "mutation { a }"): "w:its GraphQL has mutation",
        ("body", '{"op": "rm"}'): "d:an argument says rm",
        ("body", '["drop table t"]'): "",
        ("body", '[{"$out": "a"}]'): out,
        ("body", "[{$out: 'a'}]"): out,
        ("body", "[{'$merge' : 'a'}]"): "w:its pipeline has $merge",
        ("body", "a=1&op=rm"): "d:an argument says rm",
        ("body", "a b&op=rm"): "",
    }
    check(lambda case: writes(dict([case])), table)
    assert writes({"a": [{"argv": ["x", "rm"]}]}) == "d:an argument says rm"
    assert writes({"pipeline": [{"$merge": "a"}]}) == "w:its pipeline has $merge"


def test_tools_that_take_sql():
    vacuum = "w:its SQL has VACUUM"
    table = {
        **each("query read_query run_query db_query database_query sqlite_get search_sql", vacuum),
        **each("write_query read_write_db_database_query", "w:its name says write; its SQL has VACUUM"),
        **each("sql_docs sql_documentation query_issues read run", ""),
    }
    check(lambda tool: writes({"query": "vacuum"}, tool), table)
    for args, expected in [
        ({"a": [{"q": "vacuum"}]}, vacuum),
        ({"body": '{"q": "vacuum"}'}, vacuum),
        ({"note": "vacuum"}, ""),
        ({"note": "drop table t"}, "d:its SQL has DROP"),
        ({"q": "What is it"}, ""),
        ({"q": "what is; vacuum"}, "w:its SQL has VACUUM and something other than SELECT"),
    ]:
        assert writes(args, "query") == expected, args


def test_urls():
    delete = "d:its URL says delete"
    table = {
        **each("https://a.test/delete/3 /delete/3 delete/3 /a/%64elete /a/delete#b#c /a/b_c_delete", delete),
        **each("/a?delete /a?delete=yes /a/delete?b?c https://a.test/delete/x://y/z", delete),
        **each("https://delete/a /docs/delete /delete/a.html /delete/a.md /a/b_c_d_delete /a#/delete", ""),
        **each("/a?delete=0 /a?delete=false /drop/a /click /post /update /a/list /a/archiveItem /a?_=1", ""),
        **each("/a?url=/delete /a?body=drop+table+t /a?q=vacuum /a?save=0", ""),
        **each("/a?purge=1 /a?purge=true", "d:a switch says purge"),
        "/a/drop/": "d:its URL says drop",
        "/a/send": "w:its URL says send",
        "/chat.postMessage": "w:its URL says post",
        "/chat.update": "w:its URL says update",
        "/a?b=1&my_x_action=rm": "d:an argument says rm",
    }
    check(lambda url: writes({"url": url}), table)
