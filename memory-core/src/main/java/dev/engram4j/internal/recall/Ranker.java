package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Hit.Part;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.text.NamedDays;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Chooses the statements and facts that one owner adds to each part of the block, and has {@link
 * EpisodeChoice} add the episodes. Every candidate is weighed by the {@link Signal}s, must pass
 * {@link Discretion}, and brings its {@link LaterWords}.
 */
final class Ranker {
  private static final int STATEMENTS_WEIGHED = 120;
  private static final int FACTS_WEIGHED = 24;

  /** Relevance has fallen away below this chance of being the sentence that a request needs. */
  private static final double LEAST_CHANCE = 0.01;

  // The log relevance of needing no sentence at all, which competes with those that there are. It
  // is on the scale of the weights, and keywords alone reach less.
  private static final double NOTHING = 14;
  private static final double NOTHING_BY_KEYWORDS = 8;

  /** A fact costs few tokens, so it needs only this share of the floor. */
  private static final double FACT_FLOOR = 0.8;

  private final Match match;
  private final ParsedQuery query;
  private final Discretion discretion;
  private final Quotes quotes;
  private final Occasions occasions;
  private final List<Weighed> sentences;
  private final Picks picks;
  private final List<RankedCandidate> found = new ArrayList<>();

  /** How many statements have been chosen for the message, as context or otherwise. */
  private int statements;

  Ranker(Match match) {
    this.match = match;
    query = match.query;

    occasions = new Occasions(match);
    sentences = query.isOverview() ? Overview.of(match) : weighSentences();
    discretion = new Discretion(match, sentences);
    quotes = new Quotes(match, discretion);
    picks = new Picks(match, discretion, quotes, new LaterWords(match, sentences));
  }

  /** Takes whether these are the asker's own memories, since nobody else's may instruct. */
  List<RankedCandidate> search(boolean isOwn) {
    addStanding(isOwn);
    occasions.plans().forEach((row, days) -> addPlan(row, days));
    if (query.isOverview()) {
      addSentences(sentences, one -> Reasons.OVERVIEW);
    } else {
      occasions
          .contextAmong(sentences, this::mayCome)
          .forEach(
              one ->
                  addSentence(one, Part.CONTEXT, Reasons.ofContext(one.candidate().says().gist())));
      addSentences(relevant(), one -> Reasons.ofMatch(match, one.candidate()));
    }
    found.addAll(new EpisodeChoice(match, discretion, quotes, occasions, picks).search());
    occasions
        .setByHand(found)
        .forEach(
            fact ->
                addFact(
                    Weighed.by("set by hand", 0, match.sentences.of(fact)),
                    Part.CONTEXT,
                    Reasons.BY_HAND));
    return found;
  }

  private List<Weighed> weighSentences() {
    Set<BlockCandidate> candidates = new LinkedHashSet<>();
    if (query.wantsMatches()) {
      candidates.addAll(match.sentences.facts(FACTS_WEIGHED));
    }
    if (query.profile.statements() > 0) {
      candidates.addAll(occasions.contexts());
      if (query.asRequest() > 0
          || (query.wantsMatches() && !match.table.statements.notes.isEmpty())) {
        int count = Math.min(match.table.statements.size(), query.profile.statements());
        candidates.addAll(match.sentences.statements(Math.max(STATEMENTS_WEIGHED, count)));
      }
    }
    return candidates.stream()
        .map(candidate -> Weights.weigh(match, candidate))
        .sorted(Weighed.BEST_FIRST)
        .toList();
  }

  /** Returns the sentences that a request may well need, and the facts that a question is about. */
  private List<Weighed> relevant() {
    // A message that is much like a cue is a request for that note, whatever else it seems.
    Set<BlockCandidate> foreseen =
        sentences.stream()
            .map(Weighed::candidate)
            .filter(match.sentences::isForeseenBy)
            .collect(toSet());
    double total =
        Math.max(
            Math.exp(match.basis == Weights.Basis.KEYWORDS ? NOTHING_BY_KEYWORDS : NOTHING),
            sentences.stream()
                .filter(
                    one ->
                        (query.asRequest() > 0 || foreseen.contains(one.candidate()))
                            && competes(one))
                .mapToDouble(one -> Math.exp(one.log()))
                .sum());
    List<Weighed> kept = new ArrayList<>();
    for (Weighed one : sentences) {
      double chance = query.asRequest() * Math.exp(one.log()) / total;

      boolean isLikely =
          chance >= LEAST_CHANCE && competes(one) && match.sentences.isRelated(one.candidate());
      boolean isAskedFor =
          one.candidate().fact() != null
              && match.evidence(one.candidate()) >= FACT_FLOOR * match.floor.bar
              && (!query.isRequest() || competes(one));

      if (isLikely || isAskedFor || foreseen.contains(one.candidate())) {
        kept.add(one);
      }
    }
    return kept;
  }

  /** A fact leaves it to its sentence, or to the notes on its message, to compete. */
  private boolean competes(Weighed one) {
    Fact fact = one.candidate().fact();
    return fact == null
        || query.profile.statements() == 0
        || (quotes.sentenceOf(fact).isEmpty() && match.notes.behind(one.candidate()).isEmpty());
  }

  private boolean mayCome(Weighed one) {
    Fact fact = one.candidate().fact();
    BlockCandidate shown =
        fact == null
            ? one.candidate()
            : quotes.sentenceOf(fact).map(BlockCandidate::of).orElse(one.candidate());
    return discretion.allows(shown)
        && !occasions.isForAnotherDay(shown)
        && !discretion.isStaleAlone(shown);
  }

  private void addStanding(boolean isOwn) {
    Instructions instructions = new Instructions(match, quotes);
    for (Row row : isOwn ? instructions.search() : List.<Row>of()) {
      Weighed one = Weighed.by("instruction", 0, BlockCandidate.of(row));
      Predicate<Weighed> amends =
          word -> instructions.mayAmend(requireNonNull(word.candidate().row()));
      addStatement(one, Part.INSTRUCTIONS, Reasons.INSTRUCTION, quotes.of(row, true, null), amends);
    }
    for (Fact fact : match.facts.pinned) {
      boolean instructs =
          isOwn
              && fact.key().equals(Instructions.KEY)
              && fact.origin() == SemanticFact.Origin.APPLICATION;
      Weighed one = Weighed.by("pinned", 0, match.sentences.of(fact));
      addFact(
          one,
          instructs ? Part.INSTRUCTIONS : Part.ALWAYS_TRUE,
          instructs ? Reasons.INSTRUCTION : Reasons.PINNED);
    }
  }

  private void addPlan(Row row, NamedDays days) {
    Weighed one =
        Weighed.by(
            "named date", sentences.isEmpty() ? 0 : sentences.get(0).log(), BlockCandidate.of(row));
    if (discretion.allowsPlan(one.candidate())) {
      addStatement(one, Part.THIS_MESSAGE, Reasons.PLAN, quotes.of(row, false, days), any -> true);
    }
  }

  private void addSentences(List<Weighed> bestFirst, Function<Weighed, String> reason) {
    // Those that no budget could hold are not worth a search for the later word.
    long room = Budget.mostChars(query.profile);
    for (Weighed one : bestFirst) {
      if (room > 0 && mayCome(one)) {
        int before = found.size();
        addSentence(one, Part.THIS_MESSAGE, reason.apply(one));

        room -= found.size() > before ? found.get(before).line().range().length() : 0;
      }
    }
  }

  private void addSentence(Weighed one, Part part, String reason) {
    Row row = one.candidate().row();
    if (row == null) {
      addFact(one, part, reason);
    } else if (statements < query.profile.statements()) {
      Row latest = latestSaying(row);
      Weighed chosen = new Weighed(BlockCandidate.of(latest), one.log(), one.signals());
      int before = found.size();
      addStatement(chosen, part, reason, quotes.of(latest, false, null), any -> true);
      statements += found.size() > before ? 1 : 0;
    }
  }

  /** Of statements with the same words the latest counts, since it may undo one in between. */
  private Row latestSaying(Row row) {
    Row latest = row;
    for (Weighed other : sentences) {
      Row same = other.candidate().row();
      if (same != null
          && same.sentence().wording() == row.sentence().wording()
          && match.table.haveOneAuthor(same.doc(), row.doc())
          && match.table.isLater(same.doc(), latest.doc())) {
        latest = same;
      }
    }
    return latest;
  }

  /** Adds a statement, and with it the facts for which it stands. */
  private void addStatement(
      Weighed one, Part part, String reason, BlockEntry line, Predicate<Weighed> mayFollow) {
    if (picks.place(line.wording(), one.doc())) {
      List<RankedCandidate> words = picks.laterWords(one, part, mayFollow);
      found.add(picks.ranked(one, line.memory(), part, reason, line, List.of(), words, false));
      for (Fact fact : quotes.factsOf(requireNonNull(one.candidate().row()))) {
        // A pinned fact has a place of its own, unless this is the instruction that it notes.
        if ((!fact.isPinned() || Instructions.isOne(fact)) && picks.place(fact)) {
          found.add(picks.ranked(one, fact, part, reason, line, List.of(), words, false));
        }
      }
    }
  }

  private void addFact(Weighed one, Part part, String reason) {
    Fact fact = requireNonNull(one.candidate().fact());
    if (picks.place(fact)) {
      Optional<Row> said =
          quotes.sentenceOf(fact).filter(row -> !part.isStanding() || quotes.mayStand(row));
      BlockEntry line =
          said.map(row -> quotes.of(row, true, null)).orElseGet(() -> BlockEntry.of(fact, null));
      // The sentence may claim more than the fact does.
      BlockCandidate claim =
          said.filter(row -> quotes.saysMoreThan(row, fact))
              .map(BlockCandidate::of)
              .orElse(one.candidate());
      List<RankedCandidate> words =
          part == Part.INSTRUCTIONS
              ? List.of()
              : picks.laterWords(new Weighed(claim, one.log(), one.signals()), part, any -> true);
      found.add(picks.ranked(one, fact, part, reason, line, List.of(), words, false));
    }
  }
}
