package dev.engram4j.cli;

import static java.util.Objects.requireNonNull;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.Admin;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.cli.internal.model.RemoteModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** One command of {@link Engram4j}. Its {@code call} returns {@link #DONE} or {@link #FAILED}. */
abstract class Subcommand implements Callable<Integer> {
  static final int DONE = ExitCode.OK;
  static final int FAILED = ExitCode.SOFTWARE;

  /** Maintenance reads and writes in large batches. */
  static final Duration MAINTENANCE_TIMEOUT = Duration.ofMinutes(1);

  @Spec private @Nullable CommandSpec spec;

  /** Returns the options that all commands share. */
  final Engram4j shared() {
    return (Engram4j) requireNonNull(spec).root().userObject();
  }

  final Terminal terminal() {
    return shared().terminal();
  }

  /** Opens the store to write to it. */
  final Engram open() {
    return shared().builder().build();
  }

  /** Like {@link #open()}, with the model that the options name, if they name one. */
  final Engram open(ModelOption option) {
    Optional<RemoteModel> model = fromOptions(() -> option.load(terminal()));
    EngramBuilder builder = shared().builder();
    return model.map(builder::model).orElse(builder).build();
  }

  /** Opens a store to search it. A missing file is not created, and reads as empty. */
  final Engram openToSearch() {
    return isMissingFile() ? emptyStandIn() : existing().build();
  }

  /** Like {@link #openToSearch}, without the second that an embedder takes to load. */
  final Engram openWithoutEmbedder() {
    return isMissingFile() ? emptyStandIn() : openExisting();
  }

  /** Opens a store without an embedder, and fails if there is none. */
  final Engram openExisting() {
    return existing().keywordOnly().build();
  }

  /** Like {@link #openExisting}, with the embedder that the options choose. */
  final Engram openExistingWithEmbedder() {
    return existing().build();
  }

  /** Returns the whole store, or the tenant that the options name. */
  final Admin admin(Engram memory) {
    return fromOptions(() -> shared().tenant().map(memory.admin()::tenant).orElse(memory.admin()));
  }

  /** Says so if nothing at all is stored for an owner, whose name may be mistyped. */
  final boolean warnIfUnknown(Engram memory, MemoryScope scope) {
    boolean isUnknown = memory.admin().owner(scope.owner()).isEmpty();
    if (isUnknown) {
      terminal().warn("Nothing is stored for the unknown " + Listings.name(scope) + ".");
    }
    return isUnknown;
  }

  /** Returns an owner under no agent, and then under each of its agents. */
  static Stream<MemoryScope> underEveryAgent(Engram memory, MemoryScope owner) {
    return Stream.concat(Stream.of(owner), memory.agents(owner).stream().map(owner::agent));
  }

  /** Returns the owner that the options name, under an agent if one is given. */
  final MemoryScope scope(@Nullable OwnerOption owner, @Nullable String agent) {
    if (owner == null) {
      throw usage("Name whose memory to use: --user U.");
    }
    return fromOptions(
        () -> {
          MemoryScope scope = inTenant(owner.scope());
          return agent == null ? scope : scope.agent(agent);
        });
  }

  /** Opens a store that exists, whatever its state. */
  final Maintenance maintenance(EngramBuilder builder) {
    return fromOptions(builder.storeTimeout(MAINTENANCE_TIMEOUT)::maintenance);
  }

  /** Returns a builder with keys. A mistyped store must not leave a new folder of keys behind. */
  final EngramBuilder existingWithKeys() {
    maintenance(shared().storeBuilder()).close();
    return shared().keyedBuilder();
  }

  final MemoryScope inTenant(MemoryScope owner) {
    return shared().tenant().map(owner::tenant).orElse(owner);
  }

  /** Builds a value from options, and reports one that it refuses as wrong usage. */
  final <T> T fromOptions(Supplier<T> value) {
    try {
      return value.get();
    } catch (IllegalArgumentException e) {
      throw usage(String.valueOf(e.getMessage()));
    }
  }

  /** Returns the exception that ends the command with status 2. */
  final ParameterException usage(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }

  /** Returns the exception that ends an erasure which lacks {@code --yes}. */
  final ParameterException unconfirmed() {
    return usage("Erasing cannot be undone. Add --yes to go ahead.");
  }

  /**
   * Checks that the store exists. The builder's own switch would also keep an embedder from adding
   * its catalog to a store that does.
   */
  final EngramBuilder existing() {
    shared().storeBuilder().maintenance().close();
    return shared().builder();
  }

  private boolean isMissingFile() {
    String store = shared().store();
    String path =
        store.startsWith("~/") ? System.getProperty("user.home") + store.substring(1) : store;
    return !store.contains(":") && Files.notExists(Path.of(path));
  }

  /** Lets a script ask before anything is stored. */
  private Engram emptyStandIn() {
    terminal().warn("There is no store at " + shared().store() + ".");
    return Engram.builder().inMemory().keywordOnly().build();
  }
}
