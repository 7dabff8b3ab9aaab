package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.RandomOwner.markersIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.SemanticFact;
import dev.engram4j.durability.Holdings.Item;
import dev.engram4j.durability.Holdings.Kind;
import dev.engram4j.durability.Ways.Taken;
import dev.engram4j.durability.Ways.Way;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever the way of taking away, what it selects comes by no route, and all else stays. Seeds are
 * chosen as for {@link SimulationTest}.
 */
class SelectionPropertyTest {
  private final List<String> history = new ArrayList<>();

  /** The markers and facts' ids that must be nowhere. */
  private final Set<String> erased = new TreeSet<>();

  /** The markers that no model may get, by the request that withholds them. */
  private final Map<String, Set<String>> withheld = new HashMap<>();

  private RandomOwner owner;
  private Holdings original;

  static LongStream seeds() {
    return SimulationTest.seeds(2L * Way.values().length);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatIsSelectedComesByNoRouteAndAllElseStays(long seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    try (RandomOwner made = new RandomOwner(random)) {
      owner = made;
      original = Holdings.of(owner.memory);
      original.items().forEach(item -> history.add(item.toString()));
      String export = Fixtures.exported(owner.memory, ANN);
      boolean areRemembered = true;
      Way way = List.of(Way.values()).get((int) (seed % Way.values().length));
      for (int left = 1 + random.nextInt(5); left > 0; left--) {
        if (random.nextInt(6) == 0) {
          move();
          areRemembered &= erased.isEmpty();
        }
        take(way);
        areRemembered &= way.isRemembered();
        if (!withheld.isEmpty() && random.nextInt(4) == 0) {
          undo(owner.pick(withheld.keySet().stream().sorted().toList()));
        }
        way = random.nextInt(4) == 0 ? Way.REQUEST : owner.pick(List.of(Way.values()));
      }
      if (areRemembered) {
        history.add("the first export is imported");
        Fixtures.restore(owner.memory, export, ANN);
        checkRoutes();
      }
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed " + seed + ":\n" + String.join("\n", history), e);
    }
  }

  private void take(Way way) {
    Holdings before = Holdings.of(owner.memory);
    history.add(way.name());
    new Ways(owner, before).take(way).ifPresent(taken -> check(way, taken, before));
  }

  private void check(Way way, Taken taken, Holdings before) {
    history.set(history.size() - 1, way + " " + taken.what());
    Holdings after = Holdings.of(owner.memory);
    Set<String> gone = goneBy(taken, before);
    Set<String> hidden = hidden();
    if (way == Way.REQUEST) {
      withheld.put(owner.memory.forgetRequests(ANN).get(0).id(), gone);
      assertThat(before.where(item -> item.kind() != Kind.FACT))
          .as("What is withheld is still listed")
          .allMatch(item -> after.byId(item.id()).orElseThrow().text().equals(item.text()));
    } else {
      erased.addAll(gone);
      before
          .where(taken.whole().and(item -> item.kind() == Kind.FACT))
          .forEach(fact -> erased.add(fact.id()));
    }
    if (way == Way.ERASING_REQUEST) {
      erased.addAll(hidden);
      withheld.clear();
    }
    checkRoutes();
    checkRest(taken, before, after, hidden);
    taken.preview().ifPresent(preview -> checkPreview(preview, way, before, after));
    if (way == Way.REQUEST && owner.random.nextInt(3) == 0) {
      undo(owner.memory.forgetRequests(ANN).get(0).id());
      assertThat(Holdings.of(owner.memory).items()).containsAll(before.items());
    }
  }

  /** Returns the selected markers that nothing outside the selection has too. */
  private Set<String> goneBy(Taken taken, Holdings before) {
    Set<String> gone = before.markers(taken.whole());
    gone.addAll(taken.sought());
    for (Item item : before.where(taken.whole().negate())) {
      Set<String> stays = markersIn(item.text());
      if (item.kind() == Kind.ANSWER) {
        stays.addAll(owner.reasoning.getOrDefault(item.turn(), Set.of()));
      }
      stays.removeIf(marker -> taken.searched().test(item) && taken.sought().contains(marker));
      gone.removeAll(stays);
    }
    return gone;
  }

  private void checkRoutes() {
    Set<String> unseen = hidden();
    unseen.addAll(erased);
    Set<String> markers = markersIn(String.join(" ", unseen));
    try (Engram restarted = owner.open(settings -> {})) {
      for (Engram memory : List.of(owner.memory, restarted)) {
        assertLacks(Routes.toModel(memory, markers, original), unseen);
        assertLacks(Routes.toApplication(memory, owner.store), erased);
      }
    }
  }

  private void checkRest(Taken taken, Holdings before, Holdings after, Set<String> hidden) {
    Predicate<Item> repeats = taken.searched().and(item -> item.has(taken.sought()));
    List<Item> selected = before.where(taken.whole().or(repeats).or(Item::isWithheld));
    // An answer, a summary or a fact's source may tell of what went in other words.
    Predicate<Item> mayChange =
        item ->
            selected.contains(item)
                || (item.kind() != Kind.FACT
                    && selected.stream()
                        .anyMatch(
                            one ->
                                one.turn().equals(item.turn())
                                    && (item.kind() == Kind.ANSWER || one.kind() == Kind.FACT)))
                || (item.retells()
                    && selected.stream().anyMatch(one -> one.scope().equals(item.scope())));
    assertThat(after.items())
        .as("Items outside the selection")
        .containsAll(before.where(mayChange.negate()));

    List<String> turns =
        before.where(item -> !after.items().contains(item)).stream().map(Item::turn).toList();
    Set<String> touched = before.markers(item -> turns.contains(item.turn()));
    touched.addAll(taken.sought());
    assertThat(after.exchanges().stream().map(SelectionPropertyTest::lasting))
        .as("Exchanges outside the selection")
        .containsAll(
            before.exchanges().stream()
                .filter(one -> touched.stream().noneMatch(markersIn(one)::contains))
                .map(SelectionPropertyTest::lasting)
                .toList());

    for (Item question :
        before.where(taken.whole().negate().and(item -> item.kind() == Kind.QUESTION))) {
      for (String marker : markersIn(question.shown())) {
        if (!taken.sought().contains(marker) && !hidden.contains(marker)) {
          assertThat(Routes.recalled(owner.memory, marker)).as("Recall").contains(marker);
        }
      }
    }
  }

  /** Reasoning goes for any word that it shares with what went, and some sentences share these. */
  private static String lasting(String exchange) {
    return exchange.replaceAll("\\{\"reasoning[^}]*(name|live)[^}]*}", "null");
  }

  private static void checkPreview(Forgetting preview, Way way, Holdings before, Holdings after) {
    Map<String, String> promised = new HashMap<>();
    for (EpisodicEntry episode : preview.episodes()) {
      promised.put(episode.id(), preview.remainderOf(episode));
    }
    preview.facts().stream().map(SemanticFact::id).forEach(id -> promised.put(id, ""));
    for (Item item : before.items()) {
      assertThat(after.byId(item.id()).map(Item::shown).orElse(""))
          .as("By the preview, %s", item)
          .isEqualTo(promised.getOrDefault(item.id(), item.shown()));
      if (way != Way.ERASING_REQUEST
          && item.kind() != Kind.FACT
          && !promised.containsKey(item.id())) {
        assertThat(after.items()).as("Not in the preview").contains(item);
      }
    }
  }

  private void undo(String request) {
    history.add("undo " + request);
    owner.memory.undoForgetRequest(ANN, request);
    withheld.remove(request);
    checkRoutes();
  }

  /** Goes on in a new store, whose windows know their messages only by text. */
  private void move() {
    history.add("the owner moves to a new store");
    Holdings before = Holdings.of(owner.memory);
    owner.move();
    Holdings after = Holdings.of(owner.memory);
    assertThat(after.items()).containsExactlyInAnyOrderElementsOf(before.items());
    assertThat(after.exchanges()).isEqualTo(before.exchanges());
    checkRoutes();
  }

  private Set<String> hidden() {
    Set<String> all = new TreeSet<>();
    withheld.values().forEach(all::addAll);
    return all;
  }

  private static void assertLacks(Map<String, String> routes, Set<String> words) {
    List<String> leaks = new ArrayList<>();
    routes.forEach(
        (route, text) -> {
          Set<String> markers = markersIn(text);
          words.stream()
              .filter(
                  word -> markersIn(word).isEmpty() ? text.contains(word) : markers.contains(word))
              .forEach(word -> leaks.add(route + " has " + word + ": " + around(text, word)));
        });
    assertThat(leaks).isEmpty();
  }

  private static String around(String text, String word) {
    int at = Math.max(0, text.indexOf(word));
    return text.substring(Math.max(0, at - 80), Math.min(text.length(), at + 30));
  }
}
