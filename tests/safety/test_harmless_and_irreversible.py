"""Calls that only look, calls that cannot be taken back, and their lookalikes."""

from reelier_tui.safety.effects import judge
from tests.safety.tables import check, each


def verdict(tool, args=None):
    judgement = judge(tool, args or {})
    return "unknown" if judgement.unknown else judgement.effect.name.lower()


def test_waiting_resolving_a_name_and_reading_a_console():
    reads = """
        wait sleep wait_for browser_wait_for wait_until_ready wait_for_deploy resolve-library-id resolve_hostname
        dns_resolve browser_console_messages console_errors browser_network_requests
    """
    writes = "resolve_review_thread resolve_incident resolve_issue_id resolve_name_conflict wait_and_click deploy_wait"
    unknown = "sleep_host ship_wait browser_network_request intercept_network_requests chat_messages"
    table = each(reads, "read") | each(f"{writes} wait_for_lock", "write") | each(unknown, "unknown")
    check(verdict, table | {"clear_console_messages": "destructive"})


def test_moving_money_and_closing_an_account():
    grave = """
        refund_payment refund_order create_refund refunds_create issue_refund transfer_funds transfer send_money
        create_payout charge_card capture_payment pay_invoice withdraw_funds sell_stock send_payment_to_vendor
        close_account account_close cancel_account
    """
    mild = """
        transfer_issue create_payment_link update_payment refund_policy_update close_issue close_account_ticket
        create_account withdraw_application send_payment_reminder add_note_to_payment purchase_order_create
    """
    reads = "list_refunds get_payment get_account_balance transfer_status search_charges"
    check(verdict, each(grave, "destructive") | each(mild, "write") | each(reads, "read"))


def test_an_update_needs_a_where_of_its_own():
    table = {
        "UPDATE users SET email = NULL": "destructive",
        "update users set note = 'where id = 1' -- where id = 2": "destructive",
        "update users set a = (select b from c where d = 1)": "destructive",
        "update users set a = 1 where 1=1": "destructive",
        "update a set b = 1 where c = 2; update d set e = 3": "destructive",
        "with x as (update a set b = 1 returning *) select * from x where b = 1": "destructive",
        "with x as (select 1 where y) update a set b = 1": "destructive",
        "explain analyze update a set b = 1": "destructive",
        "update users set a = (select 1) where id = 7": "write",
        "update users set a = 1 where 1=1 and id = 7": "write",
        "insert into a values (1) on conflict (id) do update set b = 2": "write",
        "insert into a values (1) on duplicate key update b = 2": "write",
        "select 'update a set b = 1'": "read",
    }
    check(lambda sql: verdict("execute_sql", {"sql": sql}), table)


def test_a_files_name_is_no_action():
    table = each("ci/publish.yml ci/publish.yml?ref=main hide-toolbar.css src/delete.ts tools/delete.py", "read")
    table |= each("publish publish.json publish.php chat.update", "write")
    table |= each("delete/notes.txt delete.py?id=3 cgi-bin/delete.py", "destructive")
    check(lambda path: verdict("http.get", {"url": f"https://example.com/{path}"}), table)


def test_a_post_that_moves_money():
    table = each("v1/refunds v1/payouts/?a=1", "destructive") | each("payments/search repos/a/b/transfer", "write")
    check(lambda path: verdict("http.post", {"url": f"https://example.com/{path}"}), table)
    assert verdict("http.get", {"url": "https://example.com/v1/refunds"}) == "read"
