package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import java.util.List;
import java.util.function.Predicate;

/** The writes that wait on this instance, and that every later call must follow. */
public interface WaitingWrites {

  WaitingWrites NONE =
      new WaitingWrites() {
        @Override
        public void settle(MemoryScope owner) {}

        @Override
        public List<MemoryScope> owners(Predicate<MemoryScope> scopes) {
          return List.of();
        }
      };

  /** Has an owner's writes stored, and throws if that fails. */
  void settle(MemoryScope owner);

  /** Returns the owners that have a write waiting under one of these scopes. */
  List<MemoryScope> owners(Predicate<MemoryScope> scopes);
}
