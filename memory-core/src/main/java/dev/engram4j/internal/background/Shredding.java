package dev.engram4j.internal.background;

import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.Shredder;
import java.time.Duration;
import java.util.Optional;

/** Finishes erasures that a crash or a failure cut short. */
public final class Shredding implements Task {
  @Override
  public boolean isPending(OwnerJournal journal) {
    return Shredder.hasWork(journal);
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Shredder.finish(journal);
    return isPending(journal) ? AGAIN : DONE;
  }
}
