package dev.engram4j.internal.tasks;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Has a model, or the application's extractor, draw facts from batches of turns. */
final class Extraction implements Task {
  private static final String NAME = OwnerState.EXTRACTION;

  private static final int MAX_MESSAGES = 10;
  private static final int MAX_CHARS = 24_000;
  private static final int ANSWER_CHARS = 1_000;

  /** How long a batch that is not full waits for more turns. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final FactExtractor extractor;
  private final int minMessages;
  private final Proposals proposals;
  private final LeasedModelCall work;
  private final Clock clock;

  /** Takes the number of users' messages that are worth a call. */
  Extraction(
      FactExtractor extractor, int minMessages, Proposals proposals, Claims claims, Clock clock) {
    this.extractor = extractor;
    this.minMessages = minMessages;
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

    List<Episode> waiting =
        journal.readCached(
            state -> pending(state).filter(Episode::awaitsExtraction).limit(minMessages).toList());
    if (urgency == Urgency.LEISURELY && !waiting.isEmpty() && waiting.size() < minMessages) {
      Duration left =
          Duration.between(clock.instant(), waiting.get(waiting.size() - 1).time().plus(PATIENCE));
      if (!left.isNegative() && !left.isZero()) {
        return Optional.of(left.compareTo(PATIENCE) < 0 ? left : PATIENCE);
      }
    }
    return work.step(journal, urgency, this::nextJob);
  }

  private static Stream<Episode> pending(OwnerState state) {
    return SortedMaps.values(state.episodes().bySerial().tailMap(state.progress(NAME), false));
  }

  private Optional<LeasedModelCall.Job> nextJob(OwnerState state) {
    List<Episode> batch = new ArrayList<>();
    int messages = 0;
    int chars = 0;
    for (Episode episode :
        state.episodes().bySerial().tailMap(state.progress(NAME), false).values()) {
      if (episode.awaitsExtraction()) {
        if (messages == MAX_MESSAGES || chars >= MAX_CHARS) {
          break;
        }
        messages++;
        chars += episode.text().length();
        batch.add(episode);
      } else if (episode.role() == Role.ASSISTANT
          && !batch.isEmpty()
          && answers(episode, batch.get(batch.size() - 1))) {
        chars += Math.min(episode.text().length(), ANSWER_CHARS);
        batch.add(episode);
      }
    }
    if (batch.isEmpty()) {
      return Optional.empty();
    }
    Map<Optional<String>, Group> byAgent = new LinkedHashMap<>();
    for (Episode episode : batch) {
      byAgent
          .computeIfAbsent(episode.scope().agent(), agent -> newGroup(state, episode.scope()))
          .episodes()
          .add(episode);
    }
    long upTo = batch.get(batch.size() - 1).serial();
    return Optional.of(new LeasedModelCall.Job(upTo, () -> extract(List.copyOf(byAgent.values()))));
  }

  private Group newGroup(OwnerState state, MemoryScope scope) {
    return new Group(
        new ArrayList<>(), List.copyOf(state.facts().current(scope, false, clock.instant())));
  }

  private static boolean answers(Episode answer, Episode previous) {
    return previous.role() == Role.USER && previous.scope().equals(answer.scope());
  }

  /** One agent's share of a batch: no call sees what two agents keep apart. */
  private record Group(List<Episode> episodes, List<SemanticFact> known) {}

  /** Calls the extractor, and returns the plan that stores what rests on episodes still there. */
  private Plan<?> extract(List<Group> groups) {
    List<List<FactProposal>> proposed = new ArrayList<>();
    for (Group group : groups) {
      proposed.add(List.copyOf(extractor.extract(List.copyOf(group.episodes()), group.known())));
    }
    return (state, change) -> {
      for (int i = 0; i < groups.size(); i++) {
        List<Episode> remaining =
            groups.get(i).episodes().stream()
                .filter(episode -> state.holds(episode.serial()))
                .filter(episode -> !state.episodes().withholdings().hides(episode))
                .toList();
        proposals.decide(state, change, proposed.get(i), remaining);
      }
      return true;
    };
  }
}
