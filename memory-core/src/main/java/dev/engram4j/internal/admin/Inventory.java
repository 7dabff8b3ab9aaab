package dev.engram4j.internal.admin;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Stage;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A walk over a store's owners and their memories, with one owner on the heap at a time. */
final class Inventory {
  private final OwnerCache owners;
  private final List<String> skipped = new ArrayList<>();
  private final Map<MemoryScope, Integer> sizes = new LinkedHashMap<>();

  /** Reads every journal to learn whose it is and its size. It skips any that is lost for good. */
  Inventory(Store store, @Nullable KeyProvider keys, ProgressListener listener) {
    this.owners = OwnerCache.forMaintenance(store, keys);
    List<String> names = journalsOf(store);
    Stage stage = Stage.begin(listener, "Reading", names.size());
    for (String name : names) {
      OwnerJournal journal = owners.byName(name);
      try {
        journal
            .read(OwnerState::owner)
            .ifPresent(owner -> sizes.put(owner, memories(journal).size()));
      } catch (EngramException e) {
        if (e.isRetryable()) {
          throw e;
        }
        skipped.add(String.valueOf(e.getMessage()));
      }
      stage.advance(1);
    }
  }

  /** Returns the manifest of a store that must have one. */
  static Manifest manifestOf(Store store) {
    return Manifest.read(store)
        .orElseThrow(
            () ->
                EngramException.permanent("There is no memory at " + store.location() + ".", null));
  }

  /** Returns the names of the owners' journals. */
  static List<String> journalsOf(Store store) {
    return store.journals("").stream().filter(Names::isOfOwner).toList();
  }

  /** Returns why some owners are left out. */
  List<String> skipped() {
    return skipped;
  }

  long memories() {
    return sizes.values().stream().mapToLong(size -> size).sum();
  }

  /** Visits each owner with its memories. */
  void forEach(BiConsumer<OwnerJournal, List<Indexable>> visitor) {
    for (MemoryScope owner : sizes.keySet()) {
      OwnerJournal journal = owners.of(owner);
      journal.catchUp();
      visitor.accept(journal, memories(journal));
      owners.evict(owner);
    }
  }

  private static List<Indexable> memories(OwnerJournal journal) {
    return journal.readCached(state -> Indexable.after(state, 0, Integer.MAX_VALUE));
  }
}
