package dev.engram4j.internal.tasks;

import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.memory.StoredVectors;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.support.LiveTurns;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Fetches the vectors of the memories that an index has only the cards of. Later turns then wait
 * for none, and have them in an outage.
 */
record Waking(OwnerCache owners, Embeddings embeddings, LiveTurns turns) implements Task {
  /** So few that attaching them holds up no turn for long. */
  private static final int BATCH = 250;

  private static final Duration WHILE_CROWDED = Duration.ofSeconds(1);

  private record Dormant(long incarnation, List<Indexable> items) {}

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readIndex(
        (state, bounded) -> bounded.index().filter(SearchIndex::hasDormant).isPresent());
  }

  @Override
  public boolean isOwed() {
    return false;
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.CLOSING) {
      return DONE;
    } else if (urgency == Urgency.LEISURELY && owners.isCrowded()) {
      return Optional.of(WHILE_CROWDED);
    }
    turns.yieldTo();
    Dormant batch =
        journal.readIndex(
            (state, bounded) ->
                new Dormant(
                    state.incarnation(),
                    Indexable.at(
                        state,
                        bounded.index().stream().flatMap(index -> index.dormant(BATCH).stream()))));
    StoredVectors.read(journal, embeddings, StoredVectors.ALL, batch.items())
        .attachTo(journal, batch.incarnation());
    journal.reweigh();
    return batch.items().isEmpty() ? DONE : AGAIN;
  }
}
