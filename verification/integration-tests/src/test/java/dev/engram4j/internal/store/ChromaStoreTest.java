package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.TestStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChromaStoreTest extends CoreStoreContract {
  @Override
  public Supplier<Store> freshStore() {
    String location = TestStore.CHROMA.freshLocation(folder);
    return () -> Stores.open(location, PATIENT);
  }

  @Test
  void losersOfARaceAndOverwrittenCommitsLeaveNoParts() throws Exception {
    ChromaBrowser browser = new ChromaBrowser(store.location());
    Races.run(4, i -> store.append("a", 1, noise(i, 100_000)));
    assertThat(browser.journalIds()).hasSize(2);

    Races.run(
        4,
        i -> {
          store.overwrite("a", Map.of(1L, noise(10 + i, 100_000)));
          return i;
        });
    store.overwrite("a", Map.of(1L, bytes("x")));

    assertThat(browser.journalIds()).noneMatch(id -> id.contains("#"));
  }

  @Test
  void aTenantAndDatabaseAreCreatedAndKeepStoresApart() {
    String name = "t" + UUID.randomUUID();
    store.append("a", 1, bytes("x"));

    try (Store other =
        Stores.open(store.location() + "&tenant=" + name + "&database=own", PATIENT)) {
      assertThat(other.append("a", 1, bytes("y"))).isTrue();
    }
    assertThat(store.read("a", 1, 9)).containsExactly(bytes("x"));
  }

  @Test
  void withSchemaCreationOffOnlyAnExistingCollectionOpens() {
    StoreOptions frozen = PATIENT.createSchema(false);
    try (Store existing = Stores.open(store.location(), frozen)) {
      Catalog.Item item = new Catalog.Item(1, "x", new float[] {1}, Map.of());
      StoreExtras.of(existing).catalog().orElseThrow().add("e", "a", List.of(item));
    }
    assertThat(new ChromaBrowser(store.location()).hasCatalog("e")).isFalse();

    assertThatThrownBy(() -> Stores.open(store.location() + "x", frozen))
        .hasMessageContainingAll("no collection", "schema creation is off");
  }

  @Test
  void deletingFromTheCatalogReachesEveryEmbedderAndNoOtherJournal() {
    Catalog catalog = StoreExtras.of(store).catalog().orElseThrow();
    List<Catalog.Item> items =
        IntStream.rangeClosed(1, 4)
            .mapToObj(i -> new Catalog.Item(i, "a" + i, new float[] {i, 1}, Map.of()))
            .toList();
    catalog.add("old/model", "a", items);
    catalog.add("new model", "a", items);
    catalog.add("new model", "a", items);
    catalog.add(
        "new model", "b", List.of(new Catalog.Item(1, "b1", new float[] {-1, 0}, Map.of())));

    Catalog elsewhere = StoreExtras.of(anotherInstance()).catalog().orElseThrow();
    elsewhere.deleteBelow("a", 3);
    elsewhere.delete("a", List.of(4L));

    ChromaBrowser browser = new ChromaBrowser(store.location());
    assertThat(browser.documents("old/model")).containsExactly("a3");
    assertThat(browser.documents("new model")).containsExactlyInAnyOrder("a3", "b1");
    assertThat(browser.nearest("new model", new float[] {-2, 0.1f})).isEqualTo("b1");
  }

  @Test
  void theCatalogTrimsWhatChromaWouldRefuse() {
    Map<String, String> metadata =
        new HashMap<>(Map.of("#a", "x", "a".repeat(37), "x", "b", "é".repeat(3_000)));
    metadata.put("engram4j_journal", "someone-else");
    IntStream.range(0, 50).forEach(i -> metadata.put("k" + i, "v"));
    Catalog.Item item = new Catalog.Item(1, "\ud800\0" + "图".repeat(9_000), new float[2], metadata);

    StoreExtras.of(store).catalog().orElseThrow().add("e", "a", List.of(item));

    JsonNode stored = new ChromaBrowser(store.location()).catalog("e");
    assertThat(stored.at("/documents/0").asText()).isEqualTo("?\0" + "图".repeat(5_460));
    assertThat(stored.at("/metadatas/0")).hasSize(32);
    assertThat(stored.at("/metadatas/0/b").asText()).hasSize(2_048);
    assertThat(stored.at("/metadatas/0/engram4j_journal").asText()).isEqualTo("a");
  }
}
