package dev.engram4j.internal.tasks;

import dev.engram4j.MemoryScope;
import dev.engram4j.admin.NotesResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.support.Stage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the notes that many owners lack, for a caller who waits.
 *
 * @param reading the runners of the tasks that take notes, in order
 * @param indexing null if there is no embedder
 */
record NoteWalk(OwnerCache owners, List<TaskRunner> reading, @Nullable TaskRunner indexing) {
  NotesResult over(List<String> journals, ProgressListener listener) {
    Map<MemoryScope, Long> unread = new LinkedHashMap<>();
    Stage counting = Stage.begin(listener, "Reading", journals.size());
    for (String name : journals) {
      OwnerJournal journal = owners.byName(name);
      journal.catchUp();
      journal
          .readRegardless(state -> state.owner().filter(any -> state.isWhole()))
          .ifPresent(owner -> unread.put(owner, journal.readCached(NoteWalk::unread)));
      counting.advance(1);
    }
    long total = unread.values().stream().mapToLong(count -> count).sum();
    Stage stage = Stage.begin(listener, "Taking notes", total);
    long left = 0;
    for (Map.Entry<MemoryScope, Long> one : unread.entrySet()) {
      left += one.getValue() == 0 ? 0 : read(one.getKey(), one.getValue(), stage);
    }
    return new NotesResult(total - left, left);
  }

  /** Returns how many of the messages that were counted are left. */
  private long read(MemoryScope owner, long counted, Stage stage) {
    long left = counted;
    for (TaskRunner runner : reading) {
      for (boolean more = true; more; ) {
        more = runner.advance(owner);
        while (indexing != null && indexing.advance(owner)) {
          // The next batch is compared with these notes by their vectors.
        }
        long now = Math.min(left, owners.read(owner, NoteWalk::unread));
        stage.advance(left - now);
        left = now;
      }
    }
    return left;
  }

  private static long unread(OwnerState state) {
    return Stream.concat(Unread.news(state), Unread.history(state)).count();
  }
}
