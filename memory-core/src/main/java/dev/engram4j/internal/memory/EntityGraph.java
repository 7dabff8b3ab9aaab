package dev.engram4j.internal.memory;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Related;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Entities;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A walk from one entity. Two entities are linked when a memory names both. Links are read from the
 * text on demand, so none is stored and none outlives an erasure.
 */
public final class EntityGraph {

  private static final int EPISODES_READ = 20_000;

  private static final int HOPS = 2;
  private static final int CHARS_READ = 4_000;
  private static final int ENTITIES_PER_HOP = 20;
  private static final int MEMORIES_OF_A_KIND = 50;

  /**
   * A memory with more names than this is a list, whose items have little to do with each other.
   */
  private static final int MOST_NAMES_LINKED = 12;

  private final List<MemoryItem> seen;
  private List<Mention> unvisited = new ArrayList<>();
  private final Set<String> reached = new LinkedHashSet<>();
  private final List<String> entities = new ArrayList<>();
  private final List<MemoryItem> memories = new ArrayList<>();

  private EntityGraph(List<MemoryItem> seen) {
    this.seen = seen;
  }

  /** Takes what a scope sees, so that the walk itself needs no lock. */
  public static EntityGraph of(OwnerState state, MemoryScope reader, Instant now) {
    List<MemoryItem> seen = new ArrayList<>(state.facts().current(reader, false, now));
    state.episodes().before(reader, Long.MAX_VALUE).limit(EPISODES_READ).forEach(seen::add);
    return new EntityGraph(seen);
  }

  /** Returns what lies within two hops of an entity. An instance serves one walk. */
  public Related walk(String entity) {
    seen.forEach(memory -> unvisited.add(Mention.of(memory)));
    List<String> frontier = List.of(Entities.normalize(entity));
    for (int hop = 0; hop < HOPS; hop++) {
      frontier = hop(frontier);
    }
    return new Found(List.copyOf(entities), found(SemanticFact.class), found(EpisodicEntry.class));
  }

  /**
   * Visits the memories that name the frontier, and returns the new names that most of them hold.
   */
  private List<String> hop(List<String> frontier) {
    reached.addAll(frontier);
    Map<String, List<Mention>> next = new LinkedHashMap<>();
    List<Mention> left = new ArrayList<>();
    for (Mention mention : unvisited) {
      if (frontier.stream().noneMatch(name -> holds(mention.lowerCase, name))) {
        left.add(mention);
        continue;
      }
      memories.add(mention.memory);
      for (String name : mention.linkedNames()) {
        // "Priya Sharma" is no new entity to a walk from "Priya".
        if (reached.stream().noneMatch(known -> holds(name, known) || holds(known, name))) {
          next.computeIfAbsent(name, any -> new ArrayList<>()).add(mention);
        }
      }
    }
    unvisited = left;
    List<Map.Entry<String, List<Mention>>> strongest =
        next.entrySet().stream()
            .sorted((a, b) -> Integer.compare(b.getValue().size(), a.getValue().size()))
            .limit(ENTITIES_PER_HOP)
            .toList();
    strongest.forEach(name -> entities.add(name.getValue().get(0).spelling(name.getKey())));
    return strongest.stream().map(Map.Entry::getKey).toList();
  }

  private <T> List<T> found(Class<T> kind) {
    return memories.stream()
        .filter(kind::isInstance)
        .map(kind::cast)
        .limit(MEMORIES_OF_A_KIND)
        .toList();
  }

  private static boolean holds(String text, String name) {
    for (int at = text.indexOf(name);
        at >= 0 && at < text.length();
        at = text.indexOf(name, at + 1)) {
      if (!continuesWord(text, at - 1) && !continuesWord(text, at + name.length())) {
        return true;
      }
    }
    return false;
  }

  /** Scripts without letter case often have no spaces between words either. */
  private static boolean continuesWord(String text, int at) {
    return at >= 0
        && at < text.length()
        && (Character.isLowerCase(text.charAt(at)) || Character.isDigit(text.charAt(at)));
  }

  private record Mention(MemoryItem memory, String text, String lowerCase) {
    static Mention of(MemoryItem memory) {
      String whole = memory.text();
      if (memory instanceof SemanticFact fact) {
        boolean own = fact.subject().equals(SemanticFact.USER);
        whole += ", " + fact.value() + (own ? "" : ", " + fact.subject());
      }
      String text = Clip.head(whole, CHARS_READ);
      return new Mention(memory, text, text.toLowerCase(Locale.ROOT));
    }

    Set<String> linkedNames() {
      Set<String> names = new LinkedHashSet<>(Entities.namesIn(text));
      if (memory instanceof SemanticFact fact && !fact.subject().equals(SemanticFact.USER)) {
        names.add(Entities.normalize(fact.subject()));
      }
      return names.size() > MOST_NAMES_LINKED ? Set.of() : names;
    }

    String spelling(String name) {
      int at = lowerCase.indexOf(name);
      return at < 0 || lowerCase.length() != text.length()
          ? name
          : text.substring(at, at + name.length());
    }
  }

  private record Found(
      List<String> entities, List<SemanticFact> facts, List<EpisodicEntry> episodes)
      implements Related {}
}
