package dev.engram4j.internal.tasks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.engram4j.SemanticFact;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.QuotedRequests;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.erase.UserPassage;
import dev.engram4j.internal.facts.Findings;
import dev.engram4j.internal.facts.Provisional;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Has a {@link Reader} read new messages, a batch at a time. Its facts take the place of those that
 * the rules drew meanwhile.
 */
final class Extraction implements Task {
  private static final String NAME = OwnerState.EXTRACTION;

  /** How long a batch that is not full waits for more turns. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Reader reader;
  private final Proposals proposals;
  private final QuotedRequests requests;
  private final LeasedModelCall work;
  private final Clock clock;

  /** One agent's share of a batch: no call sees what two agents keep apart. */
  private record Group(List<Episode> episodes, List<SemanticFact> known) {}

  Extraction(Reader reader, Proposals proposals, Requests requests, Claims claims, Clock clock) {
    this.requests = new QuotedRequests(requests);
    this.reader = reader;
    this.proposals = proposals;
    this.work = new LeasedModelCall(NAME, claims);
    this.clock = clock;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readCached(
        state -> state.episodes().lastAwaitingExtraction() > state.progress(NAME));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    int fewest = reader.fewestMessages();
    List<Episode> waiting = journal.readCached(state -> Unread.news(state).limit(fewest).toList());
    if (urgency == Urgency.LEISURELY && !waiting.isEmpty() && waiting.size() < fewest) {
      Duration left =
          Duration.between(clock.instant(), waiting.get(waiting.size() - 1).time().plus(PATIENCE));
      if (!left.isNegative() && !left.isZero()) {
        return Optional.of(left.compareTo(PATIENCE) < 0 ? left : PATIENCE);
      }
    }
    return work.step(journal, urgency, state -> nextJob(journal, state));
  }

  private Optional<LeasedModelCall.Job> nextJob(OwnerJournal journal, OwnerState state) {
    List<Episode> messages = Unread.firstOf(Unread.news(state));
    if (messages.isEmpty()) {
      return Optional.empty();
    }
    List<Group> groups =
        messages.stream()
            .filter(message -> Unread.isOpen(state, message))
            .collect(groupingBy(one -> one.scope().agent(), LinkedHashMap::new, toList()))
            .values()
            .stream()
            .map(own -> new Group(reader.withContext(state, own), known(state, own.get(0))))
            .toList();
    long upTo = messages.get(messages.size() - 1).serial();
    return Optional.of(new LeasedModelCall.Job(upTo, () -> read(journal, groups)));
  }

  private List<SemanticFact> known(OwnerState state, Episode message) {
    Predicate<String> isUnread =
        id -> state.episodes().byId(id).filter(state::awaitsExtraction).isPresent();
    return List.copyOf(
        Provisional.currentWithout(state.facts(), isUnread, message.scope(), clock.instant()));
  }

  /** Calls the reader, and returns the plan that stores what rests on episodes still there. */
  private Plan<?> read(OwnerJournal journal, List<Group> groups) {
    Map<Group, Findings> found = new LinkedHashMap<>();
    groups.forEach(
        group -> found.put(group, reader.read(journal, group.episodes(), group.known())));
    // First, so that no crash can lose a request. What is left of a message is then read again.
    found.forEach(
        (group, findings) ->
            requests.honour(
                findings.forget().stream()
                    .map(one -> new UserPassage(one.getKey(), one.getValue()))
                    .toList(),
                group.episodes()));
    return (state, change) -> {
      List<FactChange> drawn = new ArrayList<>();
      found.forEach(
          (group, findings) ->
              Unread.remaining(state, group.episodes()).stream()
                  .flatMap(message -> state.sources().statedIn(message).stream())
                  .filter(findings::overrules)
                  .forEach(drawn::add));
      Erasure.apply(
          state, change, new Selection(Fate.TIDY).add(Provisional.untouched(state.facts(), drawn)));
      found.forEach(
          (group, findings) ->
              proposals.store(state, change, findings, Unread.remaining(state, group.episodes())));
      return true;
    };
  }
}
