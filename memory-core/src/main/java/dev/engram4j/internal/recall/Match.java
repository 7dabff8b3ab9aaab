package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Ending;
import dev.engram4j.internal.journal.Episode;
import java.util.List;
import java.util.function.Predicate;

/** One question against one owner's episodes: all that signals are computed from. */
final class Match {
  final Inquiry inquiry;
  final Corpus corpus;
  final EpisodeTable table;
  final KeywordMatch keywords;
  final MeaningMatch meaning;
  final TokenMatch tokens;
  final DateMatch dates;
  final NameLinks links;

  /** The slots that may be hits, the most promising first. */
  final int[] shortlist;

  Match(Inquiry inquiry, Corpus corpus) {
    this.inquiry = inquiry;
    this.corpus = corpus;
    table = corpus.index().episodes();
    keywords = new KeywordMatch(inquiry, table);
    meaning = new MeaningMatch(inquiry, table, keywords);

    dates = new DateMatch(inquiry, table, this::isVisible);
    shortlist = new Shortlist(inquiry, table, keywords, meaning, dates).among(this::mayHit);
    tokens = new TokenMatch(table, keywords, shortlist);
    links = new NameLinks(table, shortlist);
  }

  Weights.Basis basis() {
    if (!meaning.isPossible()) {
      return Weights.Basis.KEYWORDS;
    }
    return inquiry.hasTokens() ? Weights.Basis.TOKENS : Weights.Basis.PASSAGES;
  }

  Form form(int slot) {
    return table.form(slot);
  }

  int before(int slot) {
    return table.threads().previous(slot);
  }

  int after(int slot) {
    return table.threads().next(slot);
  }

  /** Returns whether an episode may appear in the block at all. */
  boolean mayShow(int slot) {
    return isVisible(slot) && !corpus.inWindow().test(table.episode(slot));
  }

  /** Returns whether an episode may be a hit. */
  private boolean mayHit(int slot) {
    Predicate<Episode> wanted = corpus.wanted();
    return mayShow(slot) && (wanted == null || wanted.test(table.episode(slot)));
  }

  /** The answer to an outdated statement tends to repeat it, so it is outdated too. */
  List<Ending> endings(int slot) {
    List<Ending> own = corpus.endings().apply(table.episode(slot));
    int before = before(slot);
    return own.isEmpty() && table.isAnswer(slot) && before != Threads.NONE
        ? corpus.endings().apply(table.episode(before))
        : own;
  }

  private boolean isVisible(int slot) {
    Predicate<Episode> visible = corpus.visible();
    return table.isLive(slot) && (visible == null || visible.test(table.episode(slot)));
  }
}
