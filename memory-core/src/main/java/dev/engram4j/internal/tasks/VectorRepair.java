package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes the vectors again that a recall found damaged, missing or left over from a lost commit. */
public final class VectorRepair implements Task {
  private final VectorWriter writer;

  public VectorRepair(VectorWriter writer) {
    this.writer = writer;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readIndex((state, index) -> !index.spoilt(1).isEmpty());
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.CLOSING) {
      return DONE;
    }
    VectorWriter.Order order =
        journal.readIndex(
            (state, index) -> {
              List<Indexable> items =
                  index.spoilt(VectorWriter.BATCH).stream()
                      .flatMap(serial -> Indexable.at(state, serial).stream())
                      .toList();
              return new VectorWriter.Order(state.incarnation(), items, true, true);
            });
    // A key that exists keeps its value, so the old blobs go first.
    writer.delete(journal, order.items().stream().map(Indexable::serial).toList());
    return writer.write(
        journal,
        order,
        urgency,
        made -> {
          journal.catchUp();
          journal.changeIndex((state, index) -> index.mended(made));
          return isPending(journal) ? AGAIN : DONE;
        });
  }
}
