package dev.engram4j.internal.consolidate;

import dev.engram4j.internal.journal.Episode;
import dev.engram4j.internal.owner.Change;
import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.OwnerState;
import java.util.List;

/** The engine's way of erasing episodes as part of a larger change. */
@FunctionalInterface
public interface Removal {
  /** Makes the change erase these episodes. */
  void erase(OwnerJournal journal, OwnerState state, Change change, List<Episode> episodes);
}
