"""Tool names in the styles of public MCP servers, with model-labelled effects."""

from reelier_tui.safety.words import word_set

READS = word_set("""
    slack_list_channels slack_get_thread_replies conversations_history conversations_replies
    conversations_search_messages channels_list users_info retrieve_balance list_payment_intents
    search_stripe_documentation API-get-block-children API-retrieve-a-page notion-search notion-fetch
    list_issue_statuses get_cycle list_my_issues brave_web_search brave_local_search tavily-search tavily-extract
    web_search_exa firecrawl_scrape firecrawl_check_crawl_status resolve-library-id get-library-docs read_wiki_structure
    maps_geocode maps_reverse_geocode maps_place_details maps_search_places maps_distance_matrix maps_directions
    maps_elevation get_current_time convert_time kubectl_get kubectl_describe kubectl_logs pods_list_in_namespace
    pods_log pods_top resources_get helm_list configuration_view events_list list_containers fetch_container_logs
    hgetall lrange smembers scan_keys json_get dbsize client_list qdrant-find chroma_peek_collection
    chroma_query_documents describe-index-stats search-records rerank-documents get_figma_data get_code_connect_map
    obsidian_batch_get_file_contents obsidian_simple_search obsidian_get_recent_changes list-calendars get-freebusy
    search_emails read_email list_email_labels gdrive_search gsheets_read todoist_get_tasks find-completed-tasks
    asana_get_task_stories getJiraIssue searchJiraIssuesUsingJql getTransitionsForJiraIssue lookupJiraAccountId
    atlassianUserInfo hubspot-batch-read-objects hubspot-get-user-details salesforce_query_records
    salesforce_describe_object wit_get_work_item wit_my_work_items repo_list_pull_requests_by_repo build_get_log_by_id
    pipelines_get_build_changes core_list_projects work_list_team_iterations search_workitem workers_get_worker_code
    kv_namespaces_list r2_bucket_get d1_databases_list list_deployments get_deployment_build_logs
    check_domain_availability_and_price getPet findPetsByStatus getOrderById merge_request_diffs mr_discussions
    list_merge_request_changes get_merge_request_approval_state get_deleted_items list_archived_projects get_create_meta
    get_write_permissions list_pending_approvals get_auto_merge_status search_posts get_post_comments
    get_scheduled_messages list_stock_splits get_close_price get_stock_quote get_open_orders get_order_book
    get_trade_history get_click_stats list_sign_ins get_drop_off_report get_cancel_reasons get_install_instructions
    get_leave_balance list_leave_requests get_pay_stubs get_press_releases get_add_ons get_hover_info get_buy_orders
    list_start_times get_update_status list_backup_schedules get_restore_status get_forecast get_alerts search_papers
    airbnb_listing_details hub_repo_search model_details paper_search microsoft_docs_search aws___read_documentation
    list_log_groups describe_log_groups get_metric_data analyze_log_group find_referencing_symbols get_symbols_overview
    search_for_pattern list_dir read_multiple_files view_file diagnostics definition references health_check ping
    version system_info current_user list_incidents list_oncalls get_monitors search_datadog_logs feature-flag-get-all
    insights-get-all dashboard-get organization-details-get project_list label_list tag_list order_list comment_search
    transaction_history payment_status deployment_logs build_status job_status sync_status commit_history
    merge_request_list release_notes_get issue_read pull_request_read actions_list count_documents countTokens
    explain_query show_tables table_schema sample_rows is_domain_available has_access who_is_on_call filter_log_events
    head_object tail_logs git_blame git_diff_staged dns_lookup whois_lookup nearby_search type_search store_search
    store_info post_search upload_status sync_history trade_history transfer_history list_zones zone_details
    get_dns_records list_pipelines get_pipeline_job_output search_repositories get_commit_diff list_tags
    get_latest_release search_contacts get_deal list_campaigns get_campaign_report list_subscribers get_ticket_comments
    search_tickets list_macros get_article get_board_items_by_name get_board_schema list_workspaces trello_get_cards
    get_lists get_recent_activity list_bases list_records describe_table search_records get_transcript getVideoDetails
    searchVideos getPlaylistItems getNowPlaying searchSpotify get_top_stories get_story_info get_subreddit_info
    get_submission getBalance getTransactionReceipt read_contract get_block_by_number estimate_gas get_token_price
    list_stacks get_stack_outputs terraform_provider_details search_modules get_job_log getBuild list_applications
    get_application_resource_tree list_indices get_mappings get_shards es_search list_topics describe_topic
    get_consumer_group_lag list_buckets get_object_metadata list_secrets read_secret get_scene_info
    get_viewport_screenshot get_console_logs list_simulators list_schemes show_build_settings get_notes_content
    list_reminders calendar_events contacts_search whatsapp_list_chats get_last_interaction discord_read_messages
    get_server_info list_workflows get_execution validate_workflow n8n_health_check wikipedia_summary get_related_topics
    calculate_route company_research news_headlines stock_price weather_now user_profile get_runs run_details
    workflow_run_logs issue_view file_list message_search invoice_list
""")

WRITES = word_set("""
    slack_post_message slack_reply_to_thread slack_add_reaction conversations_add_message conversations_mark
    chat_postMessage create_payment_link finalize_invoice create_refund update_dispute API-post-page
    API-patch-block-children notion-duplicate-page notion-move-pages save_issue kubectl_apply kubectl_scale
    kubectl_patch kubectl_rollout port_forward exec_in_pod pods_exec pods_run resources_create_or_update helm_install
    run_container pull_image build_image recreate_container hset lpush rpop sadd xadd json_set qdrant-store
    chroma_modify_collection upsert-records obsidian_append_content obsidian_patch_content respond-to-event draft_email
    batch_modify_emails get_or_create_label gsheets_update_cell todoist_complete_task asana_set_parent_for_task
    transitionJiraIssue editJiraIssue addCommentToJiraIssue hubspot-batch-update-objects salesforce_dml_records
    salesforce_execute_anonymous wit_work_items_link repo_resolve_comment pipelines_run_pipeline set_active_account
    deploy_to_vercel placeOrder loginUser place_stock_order close_position exercise_options_position
    mark_all_notifications_read mark_as_read read_and_archive find_and_replace search_replace search_and_update
    find_one_and_update fetch_and_store get_and_increment getset list_append list_push list_pop list_trim list_sort
    list_item_move list_member_invite list_archive list_share list_join view_edit view_publish view_refresh
    search_index_build search_index_refresh check_in check_in_guest checkout_branch check_off_item query_save_as
    read_receipt_send status_update status_set snapshot_create take_snapshot_of_volume volume_snapshot log_time
    log_workout log_message write_log post_status report_status change_status publish_docs refresh_schema refresh_stats
    bump_version rebuild_search_index index_documents index_docs embed_docs sync_list share_list star_list follow_list
    subscribe_list merge_list sort_list shuffle_list add_to_list move_to_list insert_after_symbol replace_symbol_body
    activate_project write_memory onboarding start_process interact_with_process browser_click browser_fill_form
    browser_evaluate puppeteer_navigate generate_image text_to_speech make_outbound_call HassTurnOn HassLightSet
    HassListAddItem call_service request_copilot_review request_reviewers submit_pending_review rerun_failed_jobs
    fork_repository git_commit git_checkout git_pull git_cherry_pick git_stash git_tag git_worktree issue_write
    label_write get_next_task_and_claim fetch_then_merge get_lock acquire_lock lookup_or_register check_run_rerequest
    validate_and_fix analyze_table_and_vacuum diff_apply show_notification show_alert_dialog count_up find_replace
    findAndModify compare_and_swap read_modify_write get_or_set getOrInsert fetch_add email_summary text_summary_to_team
    backup_logs compact_history squash_history rotate_logs export_logs_to_bucket enter_details register_details
    report_usage track_usage ship_logs pin_version yank_version cut_version reading_list_import watch_list_toggle
    todo_list_complete mailing_list_signup list_reorder search_alert_schedule create_dns_record purge_cache
    retry_pipeline play_pipeline_job merge_merge_request approve_merge_request create_tag update_deal enroll_contact
    send_campaign schedule_campaign unsubscribe_member solve_ticket escalate_ticket apply_macro
    change_item_column_values move_card_to_list archive_list add_list_to_board skipToNext addToQueue pausePlayback
    playMusic reply_to_post transfer_token write_contract approve_token_spending swap_tokens sign_message pulumi_up
    pulumi_refresh terraform_apply triggerBuild sync_application run_resource_action bulk_index reindex produce_message
    put_object copy_object write_secret rotate_secret execute_blender_code set_texture boot_simulator install_app
    launch_app build_run_sim clean_project open_note complete_reminder send_file discord_add_reaction activate_workflow
    n8n_autofix_workflow post_tweet like_tweet book_meeting rsvp_event snooze_alert silence_alarm ack_incident
    page_oncall cordon_node drain_node scale_deployment tag_resource grant_access invite_user impersonate_user
    lock_issue pin_message vote_poll submit_form checkout_cart refund_order void_invoice pay_bill top_up_balance
    adjust_balance record_usage increment_version overwrite_file append_log save_search save_view store_memory
    forget_memory dedupe_list reverse_list wipe_history restore_version revert_to_version promote_version mint_nft
    warm_cache kickoff_search
""")

DESTROYS = word_set("""
    API-delete-a-block kubectl_delete helm_uninstall remove_container prune_images hdel srem lrem json_del flushdb
    flushall chroma_delete_collection batch_delete_emails trash_message empty_trash drop-database drop_index deleteOrder
    kill_process force_terminate git_reset git_clean reset_branch clear_cache cache_clear purge_queue revoke_token
    destroy_stack wipe_device list_delete list_clear search_and_destroy find_and_delete read_then_delete get_and_remove
    view_drop history_clear clear_history logs_purge truncate_table getdel deleteall bulkdelete
""")
