package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.EpisodeKind;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.Provisional;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Decides in which words the block shows a candidate. */
final class Quotes {
  /** Sentences that are no longer than this together are quoted together. */
  private static final int SHORT_CHARS = 100;

  /** The share of a value's words that a sentence must hold to be shown in place of its fact. */
  private static final double OF_VALUE = 0.6;

  private final Match match;
  private final Discretion discretion;
  private final EpisodeTable episodes;
  private final StatementTable table;
  private final IdentityHashMap<Fact, Optional<Row>> sentences = new IdentityHashMap<>();

  Quotes(Match match, Discretion discretion) {
    this.match = match;
    this.discretion = discretion;
    episodes = match.table;
    table = episodes.statements;
  }

  /** Returns an episode's line, of which the budget may show any part. */
  BlockEntry ofEpisode(int doc) {
    int before = match.before(doc);
    List<Fact> ended = match.facts.endedFrom(episodes.episode(doc));
    if (ended.isEmpty() && episodes.isAnswer(doc) && before != NONE) {
      // The answer to an outdated statement tends to repeat it, so it is outdated too.
      ended = match.facts.endedFrom(episodes.episode(before));
    }
    return new BlockEntry(
        episodes.episode(doc),
        null,
        episodes.vectors(doc),
        match.form(doc).wording(),
        before == NONE ? null : episodes.episode(before),
        ended,
        discretion.hidesWhatOutdates(BlockCandidate.ofEpisode(doc)),
        null,
        null);
  }

  /** Returns the lines of the turns around an episode, in order. */
  List<BlockEntry> around(int doc) {
    int turns = match.query.profile.surroundingTurns();
    return Arrays.stream(episodes.threads.around(doc, turns, turns))
        .filter(other -> other != doc && match.mayShow(other))
        .filter(other -> discretion.allows(BlockCandidate.ofEpisode(other)))
        .mapToObj(this::ofEpisode)
        .toList();
  }

  /**
   * Returns a statement's line.
   *
   * @param isAlone whether to leave out the short sentences beside it
   */
  BlockEntry of(Row row, boolean isAlone, @Nullable NamedDays days) {
    Range range = isAlone ? row.range() : withShortNeighbours(row);
    int before = match.before(row.doc());
    Range asked = row.isBare() && before != NONE && match.isVisible(before) ? row.question() : null;
    // The question may have been corrected or masked since.
    boolean isThere = asked != null && asked.end() <= episodes.episode(before).text().length();
    return new BlockEntry(
        episodes.episode(row.doc()),
        range,
        null,
        row.sentence().wording(),
        null,
        endings(row.doc(), range),
        discretion.hidesWhatOutdates(BlockCandidate.of(row)),
        isThere ? BlockEntry.of(episodes.episode(before), asked) : null,
        days);
  }

  /**
   * Returns the sentence from which a rule drew a fact, or a model's note, if it says the value.
   */
  Optional<Row> sentenceOf(Fact fact) {
    return sentences.computeIfAbsent(fact, this::findSentence);
  }

  private Optional<Row> findSentence(Fact fact) {
    if (fact.origin() != SemanticFact.Origin.STATED || fact.episodeIds().isEmpty()) {
      return Optional.empty();
    }
    List<Word> value =
        Words.of(fact.value()).stream().filter(word -> !word.is(Trait.STOP)).toList();
    ToLongFunction<Row> held = row -> value.stream().filter(row.sentence()::holds).count();
    return match
        .corpus
        .episodes()
        .apply(fact.episodeIds().get(fact.episodeIds().size() - 1))
        .filter(source -> !source.kind().equals(EpisodeKind.CORRECTION))
        .map(source -> episodes.docOf(source.serial()))
        .filter(doc -> doc != NONE && match.isVisible(doc))
        .map(
            doc ->
                episodes.episode(doc).awaitsExtraction() && !Provisional.is(fact)
                    ? table.notes.rowsOn(doc)
                    : table.of(doc))
        .flatMap(rows -> rows.stream().max(Comparator.comparingLong(held)))
        .filter(
            row -> Instructions.isOne(fact) || held.applyAsLong(row) >= OF_VALUE * value.size());
  }

  /** Returns the current facts for which a statement stands. */
  List<Fact> factsOf(Row row) {
    return match.facts.from(episodes.episode(row.doc())).stream()
        .filter(fact -> sentenceOf(fact).filter(row::equals).isPresent())
        .toList();
  }

  /** Returns whether another fact, current or ended, was drawn from the same sentence. */
  boolean saysMoreThan(Row row, Fact fact) {
    return !endings(row).isEmpty() || factsOf(row).stream().anyMatch(other -> !other.equals(fact));
  }

  /** Returns whether a sentence can come with every message: it says little but what is pinned. */
  boolean mayStand(Row row) {
    return row.range().length() <= SHORT_CHARS
        && !row.asks()
        && !Discretion.isPrivate(row.sentence())
        && endings(row).isEmpty()
        && factsOf(row).stream().allMatch(Fact::isPinned);
  }

  List<Fact> endings(Row row) {
    return endings(row.doc(), row.range());
  }

  private List<Fact> endings(int doc, Range range) {
    return match.facts.endedFrom(episodes.episode(doc), range);
  }

  private Range withShortNeighbours(Row row) {
    Range range = row.range();
    List<Row> all = table.of(row.doc());
    int own = all.indexOf(row);
    for (int at : new int[] {own + 1, own - 1}) {
      if (at >= 0 && at < all.size()) {
        Row other = all.get(at);
        Range both = range.with(other.range());
        boolean adjoins = both.length() <= range.length() + other.range().length() + 2;
        boolean belongs =
            table.tells(other.number())
                && !other.asks()
                && discretion.allows(BlockCandidate.of(other));
        range = adjoins && belongs && both.length() <= SHORT_CHARS ? both : range;
      }
    }
    return range;
  }
}
