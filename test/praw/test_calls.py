"""Every call that docs/moving-from-reddit.md lists."""

import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import prawcore
import requests
from praw.exceptions import RedditAPIException

from upwell import client, import_thread, new_user, unique


def ids(things):
    return [thing.id for thing in things]


def expectSoon(read):
    for _ in range(150):
        if value := read():
            return value
        time.sleep(0.2)
    raise AssertionError("it never came")


def waiting(stream):
    """What a stream with pause_after=-1 gets from one poll."""
    return [item.id for item in iter(lambda: next(stream), None)]


class LosesFirstReply(requests.Session):
    lost = 0

    def request(self, method, url, **options):
        response = super().request(method, url, **options)
        if "/api/comment" in url and not self.lost:
            self.lost += 1
            raise requests.ConnectionError("the reply was lost")
        return response


class Calls(unittest.TestCase):
    def setUp(self):
        self.reddit = new_user()
        self.name = unique("topic")
        self.subreddit = self.reddit.subreddit.create(self.name, public_description="About")

    def assert_refused(self, code, call):
        with self.assertRaises(RedditAPIException) as caught:
            call()
        self.assertEqual(caught.exception.items[0].error_type, code)

    def test_logging_in(self):
        me = self.reddit.user.me()
        self.assertEqual((me.name, me.link_karma), (self.reddit.config.username, 0))
        self.assertEqual(client().redditor(me.name).id, me.id)
        with self.assertRaises(prawcore.OAuthException):
            client(username=me.name, password="wrong").user.me()

    def test_subreddits(self):
        member = new_user()
        member.subreddit(self.name).subscribe()
        seen = member.subreddit(self.name)
        self.assertEqual((seen.public_description, seen.user_is_subscriber), ("About", True))
        self.assertEqual(list(member.user.subreddits()), [seen])
        self.assertEqual(list(member.info(fullnames=[seen.fullname])), [seen])
        self.assertEqual(list(member.info(subreddits=[self.name])), [seen])
        self.assertIn(seen, list(member.subreddits.popular()))
        seen.unsubscribe()
        self.assertEqual(list(member.user.subreddits()), [])
        self.assert_refused("SUBREDDIT_EXISTS", lambda: member.subreddit.create(self.name))
        with self.assertRaises(prawcore.NotFound):
            member.subreddit("nowhere").title

    def test_writing(self):
        post = self.subreddit.submit("Q&A: Vec<T>", selftext="> quoted")
        link = self.subreddit.submit("A link", url="https://www.example.com/?a&b")
        self.assertEqual((post.title, post.selftext, post.score, post.likes), ("Q&A: Vec<T>", "> quoted", 1, True))
        self.assertEqual((link.url, link.domain, link.is_self), ("https://www.example.com/?a&b", "example.com", False))
        comment = post.reply("First")
        reply = comment.reply("Second")
        self.assertEqual((reply.parent(), reply.submission, reply.is_submitter), (comment, post, True))
        self.assertEqual(ids(comment.refresh().replies), [reply.id])
        self.assertEqual((post.edit("New").selftext, reply.edit("Edited").body), ("New", "Edited"))
        comment.delete()
        link.delete()
        gone = [comment.fullname, link.fullname]
        self.assertEqual([thing.author for thing in self.reddit.info(fullnames=gone)], [None, None])
        self.assertEqual(self.reddit.comment(url=f"https://example.com{reply.permalink}").body, "Edited")
        self.assert_refused("DELETED_COMMENT", lambda: comment.reply("Too late"))

    def test_a_retried_post_creates_one_comment(self):
        post = self.subreddit.submit("Title", selftext="")
        session = LosesFirstReply()
        flaky = new_user(requestor_kwargs={"session": session})
        comment = flaky.submission(post.id).reply("Once")
        self.assertEqual((session.lost, ids(flaky.submission(post.id).comments)), (1, [comment.id]))

    def test_repeats_that_race_create_one_post(self):
        self.reddit.user.me()
        with ThreadPoolExecutor(6) as pool:
            made = set(pool.map(lambda _: self.subreddit.submit("Once", selftext="").id, range(6)))
        self.assertEqual(list(made), ids(self.subreddit.new()))

    def test_voting(self):
        post = self.subreddit.submit("Title", selftext="")
        voter = new_user()
        for look_up, item in ((voter.submission, post), (voter.comment, post.reply("Text"))):
            for vote, likes in (("upvote", True), ("downvote", False), ("clear_vote", None)):
                getattr(look_up(item.id), vote)()
                self.assertIs(look_up(item.id).likes, likes)

    def test_listings_and_histories(self):
        other = self.reddit.subreddit.create(unique("topic"))
        posts = [where.submit(unique("Title "), selftext="") for where in (self.subreddit, other, self.subreddit)]
        both = self.reddit.subreddit(f"{self.name}+{other}")
        for sort in ("hot", "new", "top", "controversial", "rising"):
            self.assertCountEqual(getattr(self.subreddit, sort)(), posts[::2])
            self.assertCountEqual(getattr(both, sort)(limit=None), posts)
            self.assertCountEqual(getattr(self.reddit.front, sort)(), posts)
            self.assertIn(posts[1], list(getattr(self.reddit.subreddit("all"), sort)()))
        self.assertCountEqual(self.reddit.front.best(), posts)
        comment = posts[0].reply("Text")
        me = self.reddit.user.me()
        self.assertEqual(ids(self.subreddit.comments()), [comment.id])
        for sort in ("new", "hot", "top", "controversial"):
            self.assertCountEqual(getattr(me.submissions, sort)(), posts)
            self.assertEqual(ids(getattr(me.comments, sort)()), [comment.id])
            self.assertCountEqual(ids(getattr(me, sort)()), ids([*posts, comment]))

    def test_streams(self):
        reader = client()
        places = [reader.subreddit(self.name), reader.subreddit("all"), reader.redditor(self.reddit.config.username)]
        options = {"pause_after": -1, "skip_existing": True}
        streams = [(place.stream.submissions(**options), place.stream.comments(**options)) for place in places]
        for posts, comments in streams:
            self.assertEqual(waiting(posts) + waiting(comments), [])
        for _ in range(3):
            post = self.subreddit.submit(unique("Title "), selftext="")
            comment = post.reply("Text")
            for posts, comments in streams:
                expectSoon(lambda: post.id in waiting(posts))
                expectSoon(lambda: comment.id in waiting(comments))
            post.delete()

    def test_moderating(self):
        post = self.subreddit.submit("Title", selftext="")
        user = new_user()
        comment = self.reddit.comment(user.submission(post.id).reply("Rude").id)
        self.assertEqual(list(self.subreddit.moderator()), [self.reddit.user.me()])
        with self.assertRaises(prawcore.Forbidden):
            user.submission(post.id).mod.remove()
        comment.mod.remove()
        outsider = new_user()
        self.assertEqual(outsider.comment(comment.id).body, "[removed]")
        self.assertEqual(user.comment(comment.id).body, "Rude")
        comment.mod.approve()
        self.assertEqual(outsider.comment(comment.id).body, "Rude")
        post.mod.lock()
        self.assertTrue(self.reddit.submission(post.id).locked)
        post.mod.unlock()
        self.assertFalse(self.reddit.submission(post.id).locked)
        self.subreddit.banned.add(user.config.username, ban_reason="Rude")
        self.assertEqual(list(self.subreddit.banned()), [user.user.me()])
        with self.assertRaises(prawcore.Forbidden):
            user.submission(post.id).reply("Again")
        self.subreddit.banned.remove(user.config.username)
        self.assertEqual(list(self.subreddit.banned(redditor=user.config.username)), [])

    def test_replace_more_gets_a_wide_and_deep_thread_by_its_old_link(self):
        wide, bushy, deep = [None] * 2000, [i // 2 for i in range(900)], list(range(2899, 2959))
        import_thread("abc12", wide + bushy + deep)
        post = client().submission(url="https://www.reddit.com/r/archive/comments/abc12/old/")
        self.assertEqual(post.comments.replace_more(limit=None), [])
        found = ids(post.comments.list())
        self.assertEqual((len(found), len(set(found)), post.num_comments), (2960, 2960, 2960))
