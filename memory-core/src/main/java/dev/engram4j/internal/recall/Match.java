package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.facts.Ending;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Words;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One question against one owner's episodes: all that signals are computed from. */
final class Match {
  final QueryAnalysis inquiry;
  final Corpus corpus;
  final EpisodeTable table;
  final KeywordMatch keywords;
  final MeaningMatch meaning;
  final TokenMatch tokens;
  final DateMatch dates;
  final NameLinks links;
  final FactRows facts;
  final Floor floor;
  final Boosts boosts;

  /** The docs that may be hits, the most promising first. */
  final int[] shortlist;

  Match(QueryAnalysis inquiry, Corpus corpus) {
    this.inquiry = inquiry;
    this.corpus = corpus;
    table = corpus.index().episodes();
    keywords = new KeywordMatch(inquiry, table);
    meaning = new MeaningMatch(inquiry, table, keywords);

    dates = new DateMatch(inquiry, table, this::isVisible);
    shortlist = new Shortlist(inquiry, table, keywords, meaning, dates).among(this::mayHit);
    tokens = new TokenMatch(table, keywords, shortlist);
    links = new NameLinks(table, shortlist);
    facts = corpus.index().facts().rowsOf(corpus.facts());
    floor = new Floor(this);
    boosts = new Boosts(inquiry.question(), corpus);
  }

  Weights.Basis basis() {
    if (!meaning.isPossible()) {
      return Weights.Basis.KEYWORDS;
    }
    return inquiry.hasTokens() ? Weights.Basis.TOKENS : Weights.Basis.PASSAGES;
  }

  EpisodeFeatures form(int doc) {
    return table.form(doc);
  }

  int before(int doc) {
    return table.threads().previous(doc);
  }

  int after(int doc) {
    return table.threads().next(doc);
  }

  /** Returns whether an episode may appear in the block at all. */
  boolean mayShow(int doc) {
    return isVisible(doc)
        && !form(doc).onlyAssents()
        && !Scratchpads.is(table.episode(doc))
        && !table.episode(doc).isTitle()
        && !corpus.inWindow().test(table.episode(doc));
  }

  /** Returns whether a statement may be offered. */
  boolean mayQuote(int number) {
    return mayHit(table.statements().columns().docs[number]);
  }

  /** Returns whether an episode may be the later word on something, be it in the window or not. */
  boolean mayFollow(int doc) {
    return isVisible(doc) && isWanted(doc);
  }

  /** Returns a statement as the block would quote it, given the logarithm of its relevance. */
  RankedCandidate quote(
      int number, double log, Supplier<Map<String, Double>> signals, List<RankedCandidate> later) {
    int doc = table.statements().row(number).doc();
    Episode episode = table.episode(doc);
    Range range = table.statements().withShortNeighbours(number);
    // An ended fact marks only the sentence that holds its value, or every sentence if none does.
    List<Ending> ended =
        corpus.endings().apply(episode).stream()
            .filter(
                ending ->
                    Words.mentions(range.of(episode.text()), ending.value())
                        || !Words.mentions(episode.text(), ending.value()))
            .toList();
    BlockEntry line =
        new BlockEntry(
            episode, null, table.statements().row(number).sentence().wording(), null, ended);
    return new RankedCandidate(
        Math.exp(log),
        signals,
        boosts.of(episode, table.docs() - 1 - doc, line.outdated(), false),
        line,
        range,
        corpus.inWindow().test(episode),
        List.of(),
        later);
  }

  private boolean mayHit(int doc) {
    return mayShow(doc) && isWanted(doc);
  }

  private boolean isWanted(int doc) {
    Predicate<Episode> wanted = corpus.wanted();
    return wanted == null || wanted.test(table.episode(doc));
  }

  /** The answer to an outdated statement tends to repeat it, so it is outdated too. */
  List<Ending> endings(int doc) {
    List<Ending> own = corpus.endings().apply(table.episode(doc));
    int before = before(doc);
    return own.isEmpty() && table.isAnswer(doc) && before != ConversationLinks.NONE
        ? corpus.endings().apply(table.episode(before))
        : own;
  }

  private boolean isVisible(int doc) {
    Predicate<Episode> visible = corpus.visible();
    return table.isLive(doc) && (visible == null || visible.test(table.episode(doc)));
  }

  /** Returns when an episode was said, as far as its order goes: first, if it is dated ahead. */
  long saidSecond(int doc) {
    long second = table.second(doc);
    return ResolvedQuery.isAhead(second, inquiry.question().now()) ? Long.MIN_VALUE : second;
  }
}
