package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.recall.Weights.Weighed;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Words;
import java.util.List;

/** Compares one query with one owner's memories. The rankers compute their signals from this. */
final class Match {
  final ParsedQuery query;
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
  final Weights.Basis basis;

  /** The docs that may be hits, the most promising first. */
  final int[] shortlist;

  Match(ParsedQuery query, Corpus corpus) {
    this.query = query;
    this.corpus = corpus;
    table = corpus.index().episodes();
    keywords = new KeywordMatch(query, table);
    meaning = new MeaningMatch(query, table, keywords);

    dates = new DateMatch(query, table, this::isVisible);
    shortlist = new Shortlist(query, table, keywords, meaning, dates).among(this::mayHit);
    tokens = new TokenMatch(table, keywords, shortlist);
    links = new NameLinks(table, shortlist);
    facts = corpus.index().facts().rowsOf(corpus.facts());
    floor = new Floor(this);
    boosts = new Boosts(query, corpus);
    if (meaning.isPossible()) {
      boolean hasTokens = query.vectors != null && query.vectors.tokens().dimensions() > 0;
      basis = hasTokens ? Weights.Basis.TOKENS : Weights.Basis.PASSAGES;
    } else {
      basis = Weights.Basis.KEYWORDS;
    }
  }

  EpisodeFeatures form(int doc) {
    return table.form(doc);
  }

  int before(int doc) {
    return table.threads.previous(doc);
  }

  int after(int doc) {
    return table.threads.next(doc);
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
    return mayHit(table.statements.docs[number]);
  }

  /** Returns whether an episode may be the later word on something, be it in the window or not. */
  boolean mayFollow(int doc) {
    return table.isLive(doc) && corpus.mayHit(table.episode(doc));
  }

  /** Returns a statement as the block would quote it. */
  RankedCandidate quote(Weighed statement, List<RankedCandidate> later) {
    StatementTable.Row row = table.statements.row(statement.number());
    Episode episode = table.episode(row.doc());
    Range range = table.statements.withShortNeighbours(row.number());
    // An ended fact marks only the sentence that holds its value, or every sentence if none does.
    List<Fact> ended =
        corpus.endings().apply(episode).stream()
            .filter(
                ending ->
                    Words.mentions(range.of(episode.text()), ending.value())
                        || !Words.mentions(episode.text(), ending.value()))
            .toList();
    BlockEntry line = new BlockEntry(episode, null, row.sentence().wording(), null, ended);
    return new RankedCandidate(
        Math.exp(statement.log()),
        statement.signals(),
        boosts.ofEpisode(row.doc(), line.outdated(), false),
        line,
        range,
        corpus.inWindow().test(episode),
        List.of(),
        later);
  }

  private boolean mayHit(int doc) {

    return mayShow(doc) && corpus.wanted().test(table.episode(doc));
  }

  /** The answer to an outdated statement tends to repeat it, so it is outdated too. */
  List<Fact> endings(int doc) {
    List<Fact> own = corpus.endings().apply(table.episode(doc));
    int before = before(doc);
    return own.isEmpty() && table.isAnswer(doc) && before != NONE
        ? corpus.endings().apply(table.episode(before))
        : own;
  }

  private boolean isVisible(int doc) {
    return table.isLive(doc) && corpus.visible().test(table.episode(doc));
  }

  /** Returns when an episode was said, as far as its order goes: first, if it is dated ahead. */
  long saidSecond(int doc) {
    long second = table.second(doc);
    return query.isAhead(second) ? Long.MIN_VALUE : second;
  }
}
