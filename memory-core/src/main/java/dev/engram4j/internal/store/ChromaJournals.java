package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.store.ChromaValues.Head;
import dev.engram4j.spi.store.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Journals as write-once values named {@code c/journal/slot.version}.
 *
 * <p>The only compare-and-set that Chroma offers is {@code add}, so a payload is never updated in
 * place. Overwriting adds the slot's next version and then retires the current one, and a slot's
 * payload is its first version that is not retired. A record thus only ever goes from absent to
 * written to retired. That makes every request harmless when it is repeated or arrives late, and
 * makes it safe to delete any part that its head disowns.
 */
final class ChromaJournals {
  private static final byte[] MISSING = {};

  // Journals are listed by the group of their first slot. Slots 2, 4, 8 and so on have a group too,
  // so that a journal is still found if it loses the first.
  private static final String FIRST_SLOTS = "journals";
  private static final String LATER_SLOTS = "journals-later";

  // Ids are probed in batches, and a run of free slots is taken for the end. An instance that is up
  // to date mostly finds nothing new, so it looks less far.
  private static final int NEWS_PROBE = 8;
  private static final int FREE_SLOTS_AFTER_NEWS = 4;
  private static final int PROBE = 300;
  private static final int FREE_SLOTS_AT_END = 100;

  private final ChromaValues values;
  private final String location;

  ChromaJournals(ChromaValues values, String location) {
    this.values = values;
    this.location = location;
  }

  boolean append(String journal, long slot, byte[] payload) {
    create(Map.of(id(journal, slot), payload));
    return Arrays.equals(
        payload, payload(journal, slot, current(journal, List.of(slot)).get(slot)));
  }

  /**
   * Chroma cannot make an add conditional, so the read-back checks the slot before, and a commit
   * that landed on another history is taken back unless somebody has built on it.
   */
  boolean append(String journal, Position after, byte[] payload) {
    long slot = after.sequence() + 1;
    create(Map.of(id(journal, slot), payload));
    Map<Long, Head> heads = current(journal, List.of(slot - 1, slot, slot + 1));
    boolean won = Arrays.equals(payload, payload(journal, slot, heads.get(slot)));
    if (!won || isAt(after, heads) || heads.containsKey(slot + 1)) {
      return won;
    }
    Head stray = requireNonNull(heads.get(slot));
    values.delete(List.of(stray.id()));
    values.delete(stray.partIds());
    return false;
  }

  void appendAll(String journal, long from, List<byte[]> payloads) {
    // In order, so that a failure leaves no hole.
    Map<String, byte[]> slots = new LinkedHashMap<>();
    payloads.forEach(payload -> slots.put(id(journal, from + slots.size()), payload));
    create(slots);
  }

  List<byte[]> read(String journal, long from, int limit) {
    List<byte[]> payloads = new ArrayList<>();
    int probed = Math.min(PROBE, limit);
    while (payloads.size() < limit) {
      long start = from + payloads.size();
      List<byte[]> found = payloads(journal, start, current(journal, start, probed));
      payloads.addAll(found);
      if (probed - found.size() >= FREE_SLOTS_AT_END) {
        break;
      }
      probed = Math.min(PROBE, Math.max(limit - payloads.size(), FREE_SLOTS_AT_END));
    }
    return payloads.subList(0, Math.min(limit, payloads.size()));
  }

  Optional<List<byte[]>> read(String journal, Position after, int limit) {
    long from = after.sequence() + 1;
    Map<Long, Head> heads = current(journal, after.sequence(), NEWS_PROBE + 1);
    if (!isAt(after, heads)) {
      return Optional.empty();
    }
    List<byte[]> payloads = payloads(journal, from, heads);
    int found = payloads.size();
    if (found < limit && NEWS_PROBE - found < FREE_SLOTS_AFTER_NEWS) {
      payloads.addAll(read(journal, from + found, limit - found));
    }
    return Optional.of(payloads.subList(0, Math.min(limit, payloads.size())));
  }

  private static boolean isAt(Position position, Map<Long, Head> heads) {
    Head head = heads.get(position.sequence());
    return head != null && position.matches(head.firstChunk());
  }

  /** Returns the payloads from a slot up to the last of the heads. */
  private List<byte[]> payloads(String journal, long from, Map<Long, Head> heads) {
    long last = heads.keySet().stream().max(Long::compare).orElse(0L);
    // A gap before a taken slot may have been written between two requests, so ask for it again.
    List<Long> gaps =
        LongStream.range(from, last).filter(slot -> !heads.containsKey(slot)).boxed().toList();
    heads.putAll(current(journal, gaps));
    List<byte[]> payloads = new ArrayList<>();
    for (long slot = from; slot <= last; slot++) {
      payloads.add(payload(journal, slot, heads.get(slot)));
    }
    return payloads;
  }

  void overwrite(String journal, Map<Long, byte[]> payloads) {
    Map<Long, byte[]> pending = new HashMap<>(payloads);
    while (!pending.isEmpty()) {
      Map<Long, Head> replaced = current(journal, pending.keySet());
      replaced.entrySet().removeIf(slot -> holds(slot.getValue(), pending.get(slot.getKey())));
      pending.keySet().retainAll(replaced.keySet());

      Map<String, byte[]> successors = new HashMap<>();
      replaced.forEach((slot, head) -> successors.put(successor(head), pending.get(slot)));
      create(successors);
      Map<String, Head> written = values.heads(successors.keySet());
      if (written.size() != successors.size()) {
        throw Failures.damaged(location, "it dropped a write to " + journal);
      }
      values.retire(replaced.values().stream().map(Head::id).toList());

      // Where another writer had added the successor, the next round replaces that.
      replaced.forEach(
          (slot, head) -> {
            if (holds(written.get(successor(head)), pending.get(slot))) {
              pending.remove(slot);
            }
          });
    }
    if (!payloads.isEmpty()) {
      values.deleteDisowned(values.partsUnder(family(journal)));
    }
  }

  List<String> names(String prefix) {
    return Stream.of(FIRST_SLOTS, LATER_SLOTS)
        .flatMap(group -> values.inGroup(group).stream())
        .map(id -> id.substring(id.indexOf('/') + 1, id.lastIndexOf('/')))
        .filter(name -> name.startsWith(prefix))
        .distinct()
        .sorted()
        .toList();
  }

  private void create(Map<String, byte[]> versions) {
    values.create(versions, ChromaJournals::groupOf);
  }

  private static Optional<String> groupOf(String id) {
    long slot = Long.parseLong(id, id.lastIndexOf('/') + 1, id.lastIndexOf('.'), 10);
    return id.endsWith(".0") && Long.bitCount(slot) == 1
        ? Optional.of(slot == 1 ? FIRST_SLOTS : LATER_SLOTS)
        : Optional.empty();
  }

  private boolean holds(@Nullable Head head, byte @Nullable [] payload) {
    return head != null && values.load(head).filter(v -> Arrays.equals(v, payload)).isPresent();
  }

  private byte[] payload(String journal, long slot, @Nullable Head first) {
    for (Head head = first; head != null; ) {
      Optional<byte[]> payload = values.load(head);
      if (payload.isPresent()) {
        return payload.get();
      }
      // Missing parts mean that the slot was just overwritten, if it has a newer version.
      Head newer = current(journal, List.of(slot)).get(slot);
      head = newer == null || newer.id().equals(head.id()) ? null : newer;
    }
    return MISSING;
  }

  private Map<Long, Head> current(String journal, long from, int slots) {
    return current(journal, LongStream.range(from, from + slots).boxed().toList());
  }

  /**
   * Returns the first version that is not retired, for those of the slots that are taken. If that
   * version is lost, it returns the retired one before it, which holds nothing.
   */
  private Map<Long, Head> current(String journal, Collection<Long> slots) {
    Map<Long, Head> current = new HashMap<>();
    Map<Long, String> wanted = new HashMap<>();
    slots.forEach(slot -> wanted.put(slot, id(journal, slot)));
    while (!wanted.isEmpty()) {
      Map<String, Head> heads = values.heads(wanted.values());
      for (long slot : List.copyOf(wanted.keySet())) {
        Head head = heads.get(wanted.remove(slot));
        if (head != null) {
          current.put(slot, head);
          if (head.isRetired()) {
            wanted.put(slot, successor(head));
          }
        }
      }
    }
    return current;
  }

  private static String family(String journal) {
    return "c/" + journal + "/";
  }

  private static String id(String journal, long slot) {
    return family(journal) + slot + ".0";
  }

  private static String successor(Head head) {
    int version = head.id().lastIndexOf('.') + 1;
    return head.id().substring(0, version) + (Long.parseLong(head.id().substring(version)) + 1);
  }
}
