package dev.engram4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.ChromaBrowser;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaintenanceCommandsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void fillStore() {
    cli = new Cli(folder).withEmbedder();
    try (Engram memory =
        Engram.builder()
            .store(cli.store())
            .embedder(new WordEmbedder())
            .extractFacts(false)
            .build()) {
      memory.record(ANN, "The sourdough needs twelve hours to rise.", "Start in the evening.");
      memory.record(ANN, "Our puppy chewed through the sofa.", "Give him more toys.");
      memory.flush();
    }
  }

  @Test
  void aCopyShowsProgressAndASecondRunChangesNothing() {
    String copy = folder.resolve("copy.db").toString();

    Cli.Result first = cli.run("copy", "--to", copy).succeeded();

    assertThat(first.out()).startsWith("Copied 1 owner to " + copy).contains("4 blobs");
    assertThat(first.err()).contains("Copying [", "100%");
    assertThat(cli.run("copy", "--to", copy).succeeded().out()).contains("0 commits and 0 blobs");
  }

  @Test
  void afterReindexingAndCopyingChromasOwnQueryFindsAMemoryByMeaning() {
    String chroma = TestStore.CHROMA.freshLocation(folder);

    assertThat(cli.run("reindex").succeeded().out()).contains("Embedded 4 of 4 memories");
    cli.run("copy", "--to", chroma).succeeded();

    MiniLmEmbedder model = new MiniLmEmbedder();
    float[] query = model.embed(List.of("dog damaged furniture")).get(0).passages().get(0).vector();
    assertThat(new ChromaBrowser(chroma).nearest(model.id(), query)).contains("puppy");
  }

  @Test
  void anEmbedderFromTheUsersClassPathServesReindexingAndTheOtherCommands() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Own.java"),
            "public class Own extends %s { public Own() { super(\"own\"); } }"
                .formatted(WordEmbedder.class.getName()));
    String classes = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", classes, source.toString()))
        .isZero();
    String path = "--classpath=" + folder;

    assertThat(cli.run("reindex", "--embedder=Own", path).succeeded().out()).contains("\"own\"");

    assertThat(cli.run("recall", "--user=ann", "--embedder=Own", path, "puppy").succeeded().out())
        .contains("sofa");
    assertThat(cli.run("reindex", "--prune").succeeded().out()).contains("Deleted 4 old vectors");
  }

  @Test
  void verifyNamesADamagedOwnerAndCommitWhichCopyLeavesOutAndRepairDrops() {
    assertThat(cli.run("verify").succeeded().out())
        .contains("Checked 1 owner: the store is sound.");
    try (Store store = Stores.open(cli.store(), StoreOptions.defaults())) {
      store.overwrite(Names.journal(ANN), Map.of(1L, new byte[100]));
    }

    Cli.Result found = cli.run("verify");
    Cli.Result copied = cli.run("copy", "--to", folder.resolve("copy.db").toString());

    assertThat(List.of(found.status(), copied.status())).containsOnly(1);
    assertThat(found.out()).contains("commit 1 of " + ANN, "--repair");
    assertThat(found.err()).contains("Verifying [", "100%");
    assertThat(copied.err()).contains("Left out: commit 1 of " + ANN);
    assertThat(cli.run("facts", "--user=ann").err()).contains("commit 1 of " + ANN);
    assertThat(cli.run("verify", "--repair").succeeded().out())
        .contains("Dropped: commit 1 of " + ANN, "sound again");
    assertThat(cli.run("export", "--user=ann").succeeded().out())
        .contains("puppy")
        .doesNotContain("sourdough");
  }

  @Test
  void mistakesAreNamedAndCreateNothing() throws IOException {
    assertThat(cli.run("reindex", "--embedder=Absent").err())
        .contains("no class Absent", "--classpath");
    assertThat(cli.run("reindex", "--embedder=java.lang.String").status()).isEqualTo(2);
    assertThat(cli.run("reindex", "--keyword-only").status()).isEqualTo(2);
    assertThat(cli.run("copy", "--to", "mongodb://ann:s3cret@db.invalid").err())
        .contains("mongodb:")
        .doesNotContain("s3cret");

    Path empty = Files.createDirectory(folder.resolve("empty"));
    Cli.Result result = new Cli(empty).run("copy", "--to", empty.resolve("copy.db").toString());
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("There is no store at");
    assertThat(empty).isEmptyDirectory();
  }
}
