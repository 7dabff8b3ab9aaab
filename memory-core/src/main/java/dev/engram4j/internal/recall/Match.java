package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.Scratchpads;

/** Compares one query with one owner's memories. The signals are computed from this. */
final class Match {
  /** Allows for clocks that differ, when what comes after the moment of asking is left out. */
  private static final long SKEW_SECONDS = 3_600;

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
  final SentenceMatch sentences;
  final NoteLinks notes;
  final Weights.Basis basis;

  /** The docs of the episodes that may be hits, the most promising first. */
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
    sentences = new SentenceMatch(this);
    notes = new NoteLinks(this);
    if (meaning.isPossible() || (table.live() == 0 && sentences.isPossible())) {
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

  /** Returns how surely a candidate is on the query's matter, on the scale of the {@link Floor}. */
  double evidence(BlockCandidate candidate) {
    return candidate.isEpisode() ? floor.own(candidate.doc()) : sentences.evidence(candidate);
  }

  boolean isVisible(int doc) {
    return table.isLive(doc) && corpus.visible().test(table.episode(doc));
  }

  /** Returns whether an episode may appear in the block at all. */
  boolean mayShow(int doc) {
    return isVisible(doc)
        && !form(doc).onlyAssents()
        && !Scratchpads.is(table.episode(doc))
        && !table.episode(doc).isTitle()
        && !corpus.inWindow().test(table.episode(doc));
  }

  /** Returns whether a statement may be offered as what the user has told of themselves. */
  boolean mayQuote(int number) {
    int doc = table.statements.docs[number];
    return isVisible(doc)
        && corpus.wanted().test(table.episode(doc))
        && !corpus.inWindow().test(table.episode(doc))
        && table.isTold(number);
  }

  /** Returns whether an episode may be the later word on something, be it in the window or not. */
  boolean mayFollow(int doc) {
    return table.isLive(doc) && corpus.mayHit(table.episode(doc));
  }

  /** Returns whether an episode is from before the moment of asking. */
  boolean isSaidYet(int doc) {
    return table.second(doc) <= query.now.toEpochSecond() + SKEW_SECONDS;
  }

  /** Returns when an episode was said, as far as its order goes: first, if it is dated ahead. */
  long saidSecond(int doc) {
    long second = table.second(doc);
    return query.isAhead(second) ? Long.MIN_VALUE : second;
  }

  private boolean mayHit(int doc) {
    return mayShow(doc) && corpus.wanted().test(table.episode(doc));
  }
}
