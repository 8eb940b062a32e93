"""The vocabulary of SQL: the words that open a statement, and the built-in functions that sqlglot has no entry for."""

from reelier_tui.safety.words import word_set

QUERIES = word_set("select with values table from summarize pivot unpivot")
DESCRIBES = word_set("explain describe desc")
DESTROYS = word_set("delete drop truncate purge remove revoke kill shutdown overwrite")
WRITES = word_set("""
    insert update merge upsert replace create alter rename grant deny call exec execute do copy load unload set reset
    vacuum analyze reindex cluster refresh lock unlock comment attach detach pragma notify optimize begin start commit
    rollback checkpoint reconfigure dbcc flush repair msck undrop restore backup import export install prepare declare
    discard reassign use put system
""")
OPENINGS = QUERIES | DESCRIBES | DESTROYS | WRITES | {"show"}

RESERVED = word_set("""
    delete drop truncate shutdown kill revoke insert update merge create alter grant exec execute checkpoint reconfigure
    commit rollback
""")
"""Words that begin a new statement in T-SQL, which needs no semicolon."""

SECOND_WORDS = word_set("""
    from into table tables database schema index view function procedure trigger sequence type role user extension
    policy keyspace constraint owned materialized temp temporary unique unlogged virtual external or only ignore
    overwrite all select insert update delete usage execute full analyze analyse verbose immediate transaction global
    session on
""")
"""Words that follow the first of a statement more often than that of a search phrase."""

READING_PRAGMAS = word_set("""
    table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list foreign_key_check database_list
    collation_list function_list module_list pragma_list compile_options integrity_check quick_check page_count
    freelist_count data_version show_tables show_tables_expanded database_size storage_info version
""")
SETTING_PRAGMAS = word_set("""
    user_version schema_version application_id journal_mode foreign_keys encoding page_size cache_size synchronous
    auto_vacuum busy_timeout
""")
"""Pragmas that read when they are given no value."""

WRITING_FUNCTIONS = word_set("nextval setval dblink lo advisory sleep benchmark")
"""Words in the names of built-in functions that change or hold something."""
RUN_TEXT = word_set("query_to_xml schedule eval")
SYSTEM_SCHEMAS = word_set("pg_catalog information_schema sys safe net hll_count")

PURE_FUNCTIONS = word_set("""
    age now clock_timestamp statement_timestamp transaction_timestamp timeofday timezone isfinite every mode row
    make_date make_time make_timestamp make_timestamptz to_json to_jsonb row_to_json array_to_json to_regclass
    to_regtype to_regproc to_ascii to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank
    ts_rank_cd ts_headline setweight similarity word_similarity unaccent difference metaphone dmetaphone digest hmac
    crypt hashtext sha224 sha384 crc32 quote quote_ident quote_literal quote_nullable convert_from convert_to get_byte
    get_bit scale gcd lcm div mod num_nulls num_nonnulls generate_subscripts string_to_table daterange tsrange tstzrange
    numrange int4range int8range isempty lower_inc upper_inc lower_inf upper_inf range_agg enum_range enum_first
    enum_last point box circle polygon network masklen family abbrev inet_client_addr inet_server_addr inet_server_port
    current_setting current_query currval lastval format_type obj_description col_description shobj_description xpath
    xpath_exists xmlagg xmlforest uuid_generate_v4 uuidv4 uuidv7 hstore akeys avals time_bucket time_bucket_gapfill locf
    histogram int4 int8 float8 text json jsonb json_agg jsonb_agg json_each json_each_text jsonb_each jsonb_each_text
    json_tree json_typeof jsonb_typeof json_valid json_quote json_patch json_unquote json_length json_depth json_search
    json_contains json_contains_path json_overlaps json_pretty jsonb_pretty json_insert jsonb_insert json_replace
    jsonb_set jsonb_strip_nulls jsonb_object json_merge_patch json_merge_preserve json_value json_query json_modify
    json_size json_parse isjson array_dims array_ndims array_lower array_upper array_fill array_positions array_replace
    array_distinct array_unique regexp_match regexp_matches regexp_split_to_array regexp_split_to_table pg_size_pretty
    pg_size_bytes pg_relation_size pg_total_relation_size pg_table_size pg_indexes_size pg_database_size
    pg_tablespace_size pg_column_size pg_typeof pg_backend_pid pg_blocking_pids pg_is_in_recovery pg_has_role
    pg_postmaster_start_time pg_conf_load_time pg_current_wal_lsn pg_wal_lsn_diff pg_last_wal_receive_lsn
    pg_last_wal_replay_lsn pg_last_xact_replay_timestamp pg_encoding_to_char pg_table_is_visible pg_type_is_visible
    pg_function_is_visible pg_partition_tree pg_relation_filepath pg_tablespace_location pg_get_constraintdef
    pg_get_indexdef pg_get_viewdef pg_get_functiondef pg_get_function_arguments pg_get_function_identity_arguments
    pg_get_function_result pg_get_triggerdef pg_get_ruledef pg_get_expr pg_get_userbyid pg_get_serial_sequence
    pg_get_partkeydef has_table_privilege has_schema_privilege has_database_privilege has_column_privilege
    has_function_privilege has_sequence_privilege julianday unixepoch timediff total printf likely unlikely randomblob
    zeroblob changes total_changes last_insert_rowid bm25 highlight snippet adddate subdate addtime subtime makedate
    maketime microsecond weekday yearweek period_add period_diff from_days sec_to_time time_to_sec to_seconds
    time_format get_format unix_timestamp sysdate field mid ord oct bin conv strcmp std inet_aton inet_ntoa inet6_aton
    inet6_ntoa bin_to_uuid uuid_to_bin last_insert_id found_rows row_count user system_user connection_id charset
    make_set getutcdate sysutcdatetime datalength patindex quotename isnumeric isdate choose str string_split
    string_escape checksum binary_checksum object_name object_schema_name object_definition objectproperty
    columnproperty col_name col_length db_name db_id schema_id type_name serverproperty databasepropertyex
    scope_identity switchoffset try_parse parse stdevp var varp nchar sys_context sys_guid numtodsinterval
    numtoyminterval ratio_to_report lnnvl rawtohex to_clob dump date_parse to_iso8601 from_unixtime url_extract_host
    url_extract_path url_extract_parameter url_decode url_encode read_json read_json_auto read_csv_auto epoch epoch_ms
    list_aggregate quantile_cont quantile_disc format_bytes toyear tomonth todate todatetime todatetime64 tostring
    toyyyymm toyyyymmdd todayofweek todayofmonth tohour tounixtimestamp totimezone today yesterday now64
    formatreadablesize formatreadablequantity numbers empty notempty multiif intdiv tuple
    match_condition try_strptime list_apply xmlattributes xmlcomment duckdb_tables duckdb_columns duckdb_functions
""")
PURE_FAMILIES = r"""(?x)
    jsonb?_(?:build_(?:object|array)|array_(?:length|elements(?:_text)?)|object_keys|extract_path(?:_text)?
        |(?:to|populate)_record(?:set)?|path_(?:query(?:_array|_first)?|exists|match))
    |st_(?:as(?:text|geojson|binary|ewkt)|geo[mg]from(?:text|geojson|wkb)|makepoint|makeenvelope|setsrid|srid|transform|area
        |length|buffer|centroid|contains|covers|within|dwithin|intersects|intersection|union|distance_?sphere|isvalid)
    |tostartof(?:year|quarter|month|week|day|hour|minute|interval)|to(?:u?int|float|decimal)\d+(?:ornull|orzero)?
    |(?:uniq(?:exact|combined)?|quantiles?(?:exact|tdigest)?|group(?:uniq)?array|topk|sum|avg|min|max|any(?:last)?|arg(?:min|max))
        (?:if|array|merge|ornull)?
    |jsonextract(?:u?int|float|bool|raw|keys|arrayraw)?|(?:add|subtract)(?:years|months|weeks|days|hours|minutes|seconds)
"""
