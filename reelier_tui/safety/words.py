"""Word lists by which the names of tools and arguments are classified."""

import re


def split_words(name: str) -> list[str]:
    """A name's words in lower case. `getHTTPStatus`, `get-http-status` and `get_http_status` give the same."""
    return [
        word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[^\x00-\x7f]+", name)
    ]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DESTROYS = word_set("""
    delete del remove rm rmdir drop destroy purge truncate wipe erase prune kill terminate revoke uninstall unlink
    expunge shred nuke obliterate discard evict teardown deprovision decommission deregister unregister overwrite forget
    dispose scrub eradicate annihilate
""")

DESTROYS_OR_THING = word_set("reset clear flush trash clean cleanup empty rollback drain shutdown void")
"""Words that destroy as verbs, and are harmless as nouns: `list_trash`, `get_reset_time`."""

WRITES = word_set("""
    create add insert upsert write put modify rename replace append prepend save send submit publish unpublish assign
    unassign reassign approve reject dismiss enable disable activate deactivate attach detach apply mark unmark install
    reinstall restart reopen unarchive undelete unlock unpin unstar unfollow unsubscribe subscribe unblock unmute unset
    unshare unhide unwatch unlabel untag unban unstage unpause undo redo register configure initialize initialise init
    make mkdir mv cp generate regenerate provision migrate rotate renew cancel abort suspend resume pause finalize
    finalise confirm acknowledge ack accept decline deny notify enqueue dequeue increment decrement incr decr toggle
    manage mutate alter amend revert rebase reorder reprioritize reschedule rerun resend reindex rebuild reload reboot
    redeploy resize rewrite promote demote escalate ingest persist remember memorize enroll enrol invalidate authorize
    authenticate deauthorize connect disconnect navigate click dblclick hover drag press fill uncheck emulate pay buy
    sell withdraw redeem bump seed populate inject allocate deallocate cordon uncordon snooze mute hide ban kick leave
    unfreeze freeze expire extend revise replicate reconcile deprecate rearrange organize organise repair assume consume
    acquire respond kickoff dedupe deduplicate
""")
"""Verbs that are hardly ever nouns: a sign of a write wherever they stand."""

NAME_A_KIND = word_set("click hover leave pay press buy sell fill seed ban drag connect register install")
"""Words of `WRITES` that can also qualify a noun: `get_click_stats`, `list_leave_requests`."""

WRITES_OR_THING = word_set("""
    set update edit patch post push merge move copy clone fork upload import sync close start stop launch trigger
    restore archive lock pin star follow share invite reply forward transfer refund charge book reserve schedule deploy
    scale upgrade downgrade change switch checkout stash commit grant block link join resolve complete finish end
    transition retry refresh record store flag react vote like rate sign login logout signup signin signout type select
    duplicate fix handle place capture claim release tag label comment log track watch mount bind load swap split
    increase decrease setup new emit broadcast tweet retweet purchase deposit mint burn stake trade allow ignore silence
    use turn play dispatch annotate pick cherry touch tap scroll swipe fire spawn override adjust cast stage lease pop
""")
"""Words that write when they lead, as in `post_message`, and are nouns after a verb, as in `get_post`."""

OTHER_VERBS = word_set("""
    adopt advance announce answer arm ask audit award backfill backup bill blacklist bookmark boost bootstrap bounce
    branch break bring build bundle cache carry certify chart checkpoint collect combine compact compile compose
    compress conclude consolidate convert correct crawl credit crop curate cut debit declare decrypt defer delegate
    deliver develop distribute download downvote draft draw dump email embed encrypt enforce engage enrich enter
    establish exchange exercise expand export expose extract favorite favourite feed file fit flip force fork format
    freshen fulfil fulfill fund give graduate group hand harden heal highlight hold implement inactivate index initiate
    instantiate integrate interact introduce invoice issue keep land mail maintain materialize message mirror mock
    moderate note nudge offer onboard open order pack paste plan poke prepare present print prioritise process produce
    propagate propose protect prove provide pull quarantine queue raise rank reap recall receive recover reduce refine
    refuse relay relocate remind render report request restrict retain retire retract return reverse review revive ring
    roll rollout route scaffold seal secure serve settle shift ship shorten shrink shuffle simulate skip slice sort spin
    squash stamp stream strip supply sweep take teach test text throttle tidy train transform translate transmit treat
    triage trim tune uncomment upvote vacuum verify wake warm warn whitelist wrap yank zip
""")
"""Verbs that may or may not change something. After one, `list` and `history` are things: `squash_history`."""

MOSTLY_THINGS = word_set("release tag label comment commit log build request review pull deploy schedule record link")
"""Words so often nouns that a closing `list` or `read` is the verb: `release_list`, unlike `archive_list`."""

CLOSING_VERBS = word_set("""
    update edit set move copy close clear reset flush upload import sync start stop restore refresh push pop share join
    complete signup
""")
"""Words that write when they end a name, even one that starts like a read: `list_item_update`."""

CARRIES = word_set("run execute exec eval evaluate call invoke perform do")
"""Verbs whose effect is that of the command or query they are given."""

READS = word_set("""
    get fetch retrieve describe find inspect lookup browse explain enumerate ls cat grep whoami whois scrape geocode
""")
"""Verbs that read and are never nouns, so that what comes before them is a namespace."""

READS_OR_THING = word_set("""
    list read search query show view count check diff compare preview analyze analyse summarize summarise validate
    estimate calculate peek look locate discover explore aggregate ping echo glob blame stat tail
""")

REPORTS = word_set("""
    status log logs history info information stats statistics summary details detail metadata schema schemas tree
    overview usage health version metrics size exists help docs documentation screenshot top diffs diagnostics
    definition references directions forecast availability balance
""")
"""Nouns that make a read of a name that ends in one and has no verb: `git_status`, `directory_tree`."""

REPORTED_ON = word_set("""
    order issue file build commit release deploy trade transfer upload invoice queue process branch request review test
    cache index group route stream
""")
"""Verbs that are nouns before a word of `REPORTS`: `order_status`, unlike `post_status`."""

QUESTIONS = word_set("is are has can does who what which where when how current")
"""Words that make a read of a name that starts with one and has no verb: `is_domain_available`."""

SCREENS = word_set("browser page dom screen accessibility")
"""Things whose snapshot only reads, unlike the snapshot of a disk."""

WATCHED = word_set("console network")
WATCHED_THINGS = word_set("messages errors warnings output entries requests")
WATCHERS = SCREENS | word_set("playwright puppeteer chrome devtools preview tab")
"""A browser's record of what happened is read by a name of these three parts: `browser_console_messages`."""

NAMES = word_set("id ids name names url uri host hostname domain dns address path handle symbol alias")
"""What `resolve` looks up."""

TROUBLES = word_set("""
    thread comment discussion conversation review issue ticket case task incident alert alarm problem error finding
    conflict dispute report
""")
"""What `resolve` closes, even when its id is named too."""

MONEY = word_set("""
    money fund funds cash payment payments payout payouts refund refunds charge charges transfer transfers withdrawal
    withdrawals deposit wire ach balance crypto eth btc usdc sol
""")
MOVES_MONEY = word_set("""
    create make new send issue process initiate execute submit capture confirm approve schedule transfer withdraw
    deposit move wire
""")
"""Verbs that move money when their object is a word of `MONEY`: `create_refund`, unlike `create_payment_link`."""

PAYS = word_set("refund pay charge buy sell purchase")
"""Verbs that move money whatever their object is."""

JOINS = word_set("and or then")
PREPOSITIONS = word_set("to as from into in on off out up for with by of")
PAGES = word_set("docs doc documentation wiki help reference manual blog questions blob tree package")
