package dev.engram4j.cli.internal.importing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A conversation that edits and new answers have made a tree, known by each message's parent. */
final class Branches {
  private final Map<String, @Nullable String> parents = new LinkedHashMap<>();

  void add(String id, @Nullable String parent) {
    parents.put(id, parent);
  }

  /** Returns the ids from the root to a message, or if that is unknown, to the last leaf added. */
  List<String> endingAt(@Nullable String end) {
    Deque<String> branch = new ArrayDeque<>();
    Set<String> visited = new HashSet<>();
    String id = parents.containsKey(end) ? end : lastLeaf();
    while (id != null && parents.containsKey(id) && visited.add(id)) {
      branch.addFirst(id);
      id = parents.get(id);
    }
    return List.copyOf(branch);
  }

  private @Nullable String lastLeaf() {
    Set<@Nullable String> inner = new HashSet<>(parents.values());
    return parents.keySet().stream()
        .reduce((best, next) -> inner.contains(next) && !inner.contains(best) ? best : next)
        .orElse(null);
  }
}
