package dev.engram4j.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.MemoryScope;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Other names for ids that the target already uses for something else, as when an application
 * numbers every owner's messages from 1. An alias follows from the id and the source alone, so a
 * transfer that is run again finds what it wrote before.
 */
record Aliases(MemoryScope source) {

  /** Returns the id, or else its first alias, that is not taken. */
  String firstFree(String id, Predicate<String> taken) {
    String name = id;
    while (taken.test(name)) {
      name = next(name);
    }
    return name;
  }

  /** Returns the id's last alias that is taken, or the id if it needed none. */
  String lastTaken(String id, Predicate<String> taken) {
    String name = id;
    while (taken.test(next(name))) {
      name = next(name);
    }
    return name;
  }

  private String next(String id) {
    String seed = source.ownerKind().name() + "\0" + source.ownerId() + "\0" + id;
    return UUID.nameUUIDFromBytes(seed.getBytes(UTF_8)).toString();
  }
}
