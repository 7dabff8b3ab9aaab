package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The memories that a {@link ForgetRequest} is about. The application's own facts are never among
 * them.
 *
 * @param told the episodes that the request itself picks, with the rest of their turns
 * @param redaction the forgetting of its facts, which finds their mentions elsewhere
 */
public record Requested(
    ForgetRequest request, List<FactHistory> facts, List<Episode> told, Redaction redaction) {
  /** Words that say which value is meant, or that say nothing. */
  private static final Set<Long> EARLIER =
      Set.copyOf(Mentions.termsOf("old previous former earlier"));

  private static final Set<Long> FILLER =
      Set.copyOf(Mentions.termsOf("fact detail info information current new stuff"));

  /** What users call the keys of the local extractor. */
  private static final Map<String, String> KEY_WORDS =
      Map.of(
          "location", "address home city town live",
          "email", "email mail address",
          "phone", "phone telephone mobile cell number",
          "employer", "job work company workplace",
          "occupation", "job work profession");

  /** Resolves a request that is made in a scope, among what was recorded before a place. */
  public static Requested of(
      ForgetRequest request, OwnerState state, MemoryScope scope, long place) {
    List<Episode> visible = state.episodes().before(scope, place).toList();
    List<FactHistory> candidates =
        state.facts().lives().stream()
            .filter(life -> Scopes.sees(scope, life.fact().scope()))
            .filter(life -> life.changes().get(0).place() < place)
            .filter(life -> life.fact().origin() != SemanticFact.Origin.APPLICATION)
            .toList();
    return switch (request.target()) {
      case THIS_MESSAGE -> new Requested(request, List.of(), List.of(), Redaction.NONE);
      case EVERYTHING ->
          new Requested(request, candidates, withSummaries(state, visible), Redaction.NONE);
      case PREVIOUS_MESSAGE -> {
        List<Episode> told = withTurns(state, previous(visible, scope).stream());
        Set<String> ids = told.stream().map(Episode::id).collect(toSet());
        List<FactHistory> facts =
            candidates.stream()
                .filter(life -> !Collections.disjoint(life.fact().episodeIds(), ids))
                .toList();
        yield new Requested(
            request, facts, withSummaries(state, told), Redaction.ofFacts(state, facts));
      }
      case TOPIC -> ofTopic(request, state, visible, candidates);
    };
  }

  private static Requested ofTopic(
      ForgetRequest request,
      OwnerState state,
      List<Episode> visible,
      List<FactHistory> candidates) {
    List<List<Long>> topics = termsOf(request.topic());
    boolean meansEarlier = !Collections.disjoint(Mentions.termsOf(request.topic()), EARLIER);
    List<FactHistory> facts =
        topics.stream()
            .flatMap(terms -> onTopic(candidates, terms, meansEarlier).stream())
            .distinct()
            .toList();
    // If only replaced values are meant, the messages on the topic would include the current one.
    boolean areAllReplaced =
        !facts.isEmpty()
            && facts.stream().allMatch(life -> life.ending() != null && life.ending().asserts());
    Stream<Episode> telling =
        visible.stream()
            .filter(episode -> !Withholdings.isRequest(episode) && episode.role() != Role.ASSISTANT)
            .filter(episode -> holds(episode.text(), topics));
    List<Episode> told =
        areAllReplaced ? List.of() : withSummaries(state, withTurns(state, telling));
    return new Requested(request, facts, told, Redaction.ofFacts(state, facts));
  }

  /** Returns the episodes that are kept from recall, in order. */
  public List<Episode> episodes() {
    return Stream.concat(told.stream(), redaction.rewritten().keySet().stream())
        .distinct()
        .sorted(Comparator.comparingLong(Episode::place))
        .toList();
  }

  /** Returns the test for what the request is about, for the very turn that makes it. */
  public Predicate<MemoryItem> covers() {
    Set<String> ids =
        Stream.concat(
                episodes().stream().map(Episode::id), facts.stream().map(life -> life.fact().id()))
            .collect(toSet());
    return memory -> ids.contains(memory.id());
  }

  /** Returns the metadata that makes the request's episode withhold these. */
  public String withholds() {
    return request.target() == ForgetRequest.Target.EVERYTHING
        ? Withholdings.ALL_BEFORE
        : Withholdings.naming(episodes());
  }

  /** Returns the facts that the request ends. */
  public List<Fact> current() {
    return facts.stream().filter(life -> life.ending() == null).map(FactHistory::fact).toList();
  }

  /** Returns what the model is told, so that it can answer truthfully. */
  public String note(boolean erases) {
    String done = erases ? "erased for good" : "no longer recalled, though not erased from storage";
    if (request.target() == ForgetRequest.Target.THIS_MESSAGE) {
      return "The user asks that this message not be remembered. It and your answer will be "
          + done
          + ".\n";
    }
    long messages = episodes().stream().filter(episode -> episode.role() == Role.USER).count();
    return facts.isEmpty() && episodes().isEmpty()
        ? "The user asks you to forget something, but no memory matches their words, so nothing has been forgotten.\n"
        : "The user asks you to forget something. What matches (facts: %s, their messages: %s) is from now on %s. Do not repeat it. Facts that the application has set stay.\n"
            .formatted(facts.size(), messages, done);
  }

  /**
   * Returns the erasure that honours the request for good, the request included. Of a message that
   * tells of a topic only those sentences go; any other episode that was picked goes whole.
   */
  public Redaction erasure(OwnerState state, Episode asked) {
    Map<Episode, Redaction.Rewrite> rewritten = new LinkedHashMap<>(redaction.rewritten());
    List<Episode> erased = new ArrayList<>();
    List<List<Long>> terms = termsOf(request.topic());
    for (Episode episode : told) {
      boolean isCovered =
          request.target() == ForgetRequest.Target.TOPIC
              && state.episodes().turn(episode.scope(), episode.turnId()).stream()
                  .anyMatch(one -> one.role() == Role.USER && rewritten.containsKey(one));
      if (!isCovered) {
        cut(
            episode,
            sentence -> terms.isEmpty() || episode.role() != Role.USER || holds(sentence, terms),
            erased,
            rewritten);
      }
    }
    for (Episode episode : state.episodes().turn(asked.scope(), asked.turnId())) {
      boolean goesWhole =
          !episode.equals(asked) || request.target() == ForgetRequest.Target.THIS_MESSAGE;
      cut(
          episode,
          sentence -> goesWhole || ForgetRequest.in(ParsedMessage.of(sentence)).isPresent(),
          erased,
          rewritten);
    }
    Set<FactChange> changes = new HashSet<>(redaction.facts());
    facts.forEach(life -> changes.addAll(life.changes()));
    return new Redaction(changes, erased, rewritten, redaction.mentions(), redaction.reach());
  }

  private void cut(
      Episode episode,
      Predicate<String> goes,
      List<Episode> erased,
      Map<Episode, Redaction.Rewrite> rewritten) {
    String rest =
        ParsedMessage.of(episode.text()).sentences().stream()
            .map(Sentence::text)
            .filter(goes.negate())
            .collect(joining(" "));
    if (rest.isEmpty()) {
      erased.add(episode);
    } else {
      Map<String, String> metadata = new HashMap<>(episode.metadata());
      metadata.remove(Withholdings.KEY);
      EpisodeKind kind = Withholdings.isRequest(episode) ? EpisodeKind.MESSAGE : episode.kind();
      rewritten.put(
          episode,
          new Redaction.Rewrite(
              kind, redaction.mentions().mask(rest, episode.turnId()), Map.copyOf(metadata)));
    }
  }

  /** The last thing that the user said in this conversation or, if it has only begun, in any. */
  private static Optional<Episode> previous(List<Episode> newestFirst, MemoryScope scope) {
    List<Episode> said =
        newestFirst.stream().filter(episode -> episode.role() == Role.USER).toList();
    return said.stream()
        .filter(episode -> episode.scope().conversation().equals(scope.conversation()))
        .findFirst()
        .or(() -> said.stream().findFirst())
        .filter(episode -> !Withholdings.isRequest(episode));
  }

  private static List<FactHistory> onTopic(
      List<FactHistory> candidates, List<Long> terms, boolean meansEarlier) {
    List<FactHistory> matching =
        candidates.stream().filter(life -> termsOfFact(life.fact()).containsAll(terms)).toList();
    List<FactHistory> own =
        matching.stream().filter(life -> life.fact().subject().equals(SemanticFact.USER)).toList();
    // "My phone number" is not the sister's, and "my sister" is all that is known of her.
    boolean namesSubject =
        matching.stream()
            .anyMatch(
                life ->
                    !own.contains(life)
                        && !Collections.disjoint(terms, Mentions.termsOf(subjectOf(life.fact()))));
    List<FactHistory> meant = namesSubject ? matching : own;
    List<FactHistory> ended = meant.stream().filter(life -> life.ending() != null).toList();
    return meansEarlier && !ended.isEmpty() ? ended : meant;
  }

  private static List<Long> termsOfFact(Fact fact) {
    String key = fact.key().replace('_', ' ') + " " + KEY_WORDS.getOrDefault(fact.key(), "");
    return Mentions.termsOf(fact.text() + " " + fact.value() + " " + key);
  }

  /**
   * Returns a fact's subject with the relation that its sentence gives, as in "The user's sister
   * Mia".
   */
  private static String subjectOf(Fact fact) {
    int end = fact.text().indexOf(fact.subject());
    return fact.text().substring(0, Math.max(0, end)) + fact.subject();
  }

  /** A summary may tell the same in other words. */
  private static List<Episode> withSummaries(OwnerState state, List<Episode> episodes) {
    Stream<Episode> summaries = ErasurePlan.summariesOf(state, episodes).stream();
    return Stream.concat(episodes.stream(), summaries).distinct().toList();
  }

  private static List<Episode> withTurns(OwnerState state, Stream<Episode> episodes) {
    return episodes
        .flatMap(episode -> state.episodes().turn(episode.scope(), episode.turnId()).stream())
        .distinct()
        .toList();
  }

  /** Returns whether one sentence of a text has all the terms of some topic. */
  private static boolean holds(String text, List<List<Long>> topics) {
    return topics.stream().anyMatch(Mentions.termsOf(text)::containsAll)
        && ParsedMessage.of(text).sentences().stream()
            .map(Sentence::text)
            .anyMatch(
                sentence -> topics.stream().anyMatch(Mentions.termsOf(sentence)::containsAll));
  }

  /** Returns the terms of each topic, of which "my phone number and my email" names two. */
  private static List<List<Long>> termsOf(String topics) {
    return Stream.of(topics.split("(?i),| (?:and|or) ", -1))
        .map(Requested::termsOfOne)
        .filter(terms -> !terms.isEmpty())
        .toList();
  }

  private static List<Long> termsOfOne(String topic) {
    return Mentions.wordsOf(topic).stream()
        .filter(
            word ->
                !word.is(Trait.STOP)
                    && !EARLIER.contains(word.term())
                    && !FILLER.contains(word.term()))
        .map(Word::term)
        .toList();
  }
}
