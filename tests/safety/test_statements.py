"""A statement is a read only if it is shown to be one, and a phrase is no statement."""

import random
import subprocess
import sys

from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.skill.model import Effect
from tests.safety.tables import check

READS = r"""
select 1
 ( (SELECT 1) ) ;;
select a.delete, t.update, "drop", b as commit from t -- delete
select 'a; drop table t' /* ; drop table t */
SELECT date_trunc('day', now()), age(a), count(*) FILTER (WHERE b), jsonb_build_object('a', c ->> 'd') FROM t
SELECT pg_size_pretty(pg_total_relation_size(oid)), pg_catalog.pg_get_userbyid(relowner) FROM pg_class
SELECT `a`, DATE_FORMAT(d, '%Y'), IFNULL(b, 0), TRUNCATE(c, 2), 'it\'s' FROM `t` LIMIT 5, 10
SELECT TOP 5 [a b], GETDATE(), ISNULL(c, 0) FROM [dbo].[t] WITH (NOLOCK)
SELECT strftime('%Y', d), julianday('now') FROM t, json_each(t.tags)
SELECT SAFE_DIVIDE(a, b), COUNTIF(c) FROM `p.d.t`, UNNEST(e) QUALIFY ROW_NUMBER() OVER (ORDER BY a) = 1
SELECT toStartOfDay(ts), uniqExact(u), countIf(a = 1) FROM t FINAL GROUP BY 1
SELECT v:a.b::string, IFF(a, 1, 2) FROM t, LATERAL FLATTEN(input => v)
WITH RECURSIVE t(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM t) SELECT * FROM t WHERE n = ANY($1)
SELECT /*+ INDEX(t a) */ b FROM t
show create table t
describe t
explain delete from t
EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM t
PRAGMA table_info(t)
pragma main.user_version
MATCH (n:Person)-->(m) WHERE n.set = 'delete' RETURN m
SELECT ?a WHERE { ?a ?b ?c }
select {{a}} from {{t}} where b = {{b}} and c = '{{c | sql}}' and d in ({{d}}) limit {{n}}
select a from t where b = 1 {{more}}
"""
WRITES = r"""
select 1; insert into t values (1)
with a as (insert into t values (1) returning *) select * from a
with a as (select 1) update t set b = 1 where c
select * into b from a
select a from t into outfile 'x'
select * from t for update
select * from t for share
select * from t with (updlock)
explain analyze update t set a = 1 where b
explain (analyze) select settle()
CALL settle()
DO $$ BEGIN PERFORM 1; END $$
COPY t FROM 'a.csv'
PRAGMA user_version = 3
PRAGMA wal_checkpoint
SET ROLE admin
REFRESH MATERIALIZED VIEW v
refresh materialized view v
vacuum events
UNDROP TABLE t
select settle()
select * from settle(1)
select a from t where b in (select billing.sum(c))
select "settle"()
select json_settle(a), 1 from t
select set_config('a', 'b', false)
select s.nextval from dual
select next value for s
select 1 # settle()
select 1 /*! , settle() */
SELECT a FROM WHERE (
select settle({{a}})
MATCH (n)-->(m) SET m.a = 1
INSERT DATA { <a> <b> <c> }
.set-or-append T <| U
index=a | outputlookup b.csv
"""
DESTROYS = r"""
TRUNCATE events
truncate events
DELETE FROM events e
/* a */ delete from events
with a as (delete from t returning *) select * from a
explain analyze delete from t
merge into t using u on a when matched then delete
select 1 delete from t
select 1 shutdown
select 1 # ; drop table t
select 1 --1; drop table t
select '\''; drop table t; -- '
select 1 /* /* */ ; drop table t; /* */
select [a']; drop table t; --']
select 1; drop table t; select '
select pg_terminate_backend(1)
delete from {{t}} where a = {{a}}
MATCH (n)-->(m) DETACH DELETE m
.drop table Events
index=old | delete
"""
TABLES = {Effect.READ: READS, Effect.WRITE: WRITES, Effect.DESTRUCTIVE: DESTROYS}
STATEMENTS = {text: effect for effect, table in TABLES.items() for text in table.strip("\n").split("\n")}


def test_statements_whatever_the_query_tool_is_called():
    for tool, key in [("pg_query", "query"), ("query_data", "query"), ("get_rows", "sql")]:
        check(lambda text, tool=tool, key=key: judge(tool, {key: text}).effect, STATEMENTS)


def test_a_plain_statement_counts_in_any_tool():
    texts = ["TRUNCATE events", "delete from t where a", "update t set a = 1", "x; DROP TABLE t", "select settle()"]
    check(lambda text: judge("get_report", {"query": text}).effect is Effect.READ, dict.fromkeys(texts, False))


def test_phrases_and_other_languages_stay_reads():
    phrases = ["delete account bug", "how to truncate a table", "update from vendor", "create | delete", ".env file"]
    calls = [(tool, text) for tool in ("search", "get_items", "query_docs") for text in phrases] + [
        ("web_search", "DROP TABLE users"),
        ("search_code", "DELETE FROM events e"),
        ("query_memory", "delete account bug"),
        ("query_memory", "show me the drop in sales"),
        ("query_prometheus", "sum(rate(deletes_total[5m]))"),
        ("kusto_query", "Events | where Kind == '.drop table' | take 5"),
        ("kusto_query", ".show tables"),
        ("splunk_search", 'index=a "| delete" | stats count'),
        ("nrql_query", "SELECT uniqueCount(a) FROM T SINCE 1 day ago"),
        ("get_report", "SELECT a FROM campaign WHERE day DURING LAST_30_DAYS"),
    ]
    check(lambda call: judge(call[0], {"query": call[1]}).effect, dict.fromkeys(calls, Effect.READ))


def test_only_a_person_can_vouch_for_a_function():
    judgement = judge("query", {"sql": "select monthly_total(3)"})
    assert (judgement.effect, judgement.overrule) == (Effect.WRITE, Overrule.PERSON)


def test_a_write_among_reads_is_never_a_read():
    chance = random.Random(1)
    reads = [text for text in READS.split("\n") if text.lower().startswith("select") and "?" not in text]
    for _ in range(25):
        parts = [*chance.sample(reads, 2), chance.choice(["delete from t", "call f()", "select settle()", "frob t"])]
        chance.shuffle(parts)
        assert judge("query", {"sql": "\n;".join(parts)}).effect is not Effect.READ, parts


def test_the_parser_is_loaded_only_for_a_statement():
    script = """
import sys
from reelier_tui.safety.effects import judge
import reelier_tui.workspace.running, reelier_tui.workspace.summaries
judge("search", {"query": "delete account bug"}), judge("http.post", {"body": "Update the docs (today)"})
assert "sqlglot" not in sys.modules
judge("query", {"sql": "select 1"})
assert "sqlglot" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
