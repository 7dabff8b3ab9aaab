package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Slice;
import dev.engram4j.Tally;
import dev.engram4j.admin.Admin;
import dev.engram4j.admin.BulkLoader;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.admin.NotesResult;
import dev.engram4j.admin.OwnerSummary;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.memory.BulkLoad;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.ListSlice;
import dev.engram4j.internal.support.Quoting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lists, purges and loads the owners whose journals' names start with a prefix: all, or a tenant's.
 */
public final class StoreAdmin implements Admin {
  private static final Pattern CURSOR = Pattern.compile("[0-9a-f]{1,48}~?");
  private static final int LEAST_BATCH = 100;

  private final OwnerCache owners;
  private final BulkErasure erasure;
  private final BulkLoad loader;
  private final Supplier<Maintenance> maintenance;
  private final BiFunction<List<String>, ProgressListener, NotesResult> noting;
  private final String prefix;

  private record Summary(
      MemoryScope owner, Tally size, Optional<Instant> lastActivity, boolean isReadable)
      implements OwnerSummary {}

  public StoreAdmin(
      OwnerCache owners,
      BulkErasure erasure,
      BulkLoad loader,
      Supplier<Maintenance> maintenance,
      BiFunction<List<String>, ProgressListener, NotesResult> noting) {
    this.noting = noting;
    this.maintenance = maintenance;
    this.owners = owners;
    this.erasure = erasure;
    this.loader = loader;
    this.prefix = loader.prefix();
  }

  @Override
  public String location() {
    return owners.store().location();
  }

  @Override
  public void ping() {
    owners.store().read(Manifest.JOURNAL, 1, 1);
  }

  @Override
  public Admin tenant(String id) {
    String narrowed = Names.tenantPrefix(Limits.id("tenant id", id));
    if (!narrowed.startsWith(prefix)) {
      throw new IllegalArgumentException(
          "This is confined to another tenant than " + Quoting.quote(id) + ".");
    }
    return new StoreAdmin(owners, erasure, loader.within(narrowed), maintenance, noting);
  }

  @Override
  public Slice<OwnerSummary> owners(int limit) {
    return ownersAfter("", limit);
  }

  @Override
  public Slice<OwnerSummary> owners(int limit, String cursor) {
    return ownersAfter(checked(cursor), limit);
  }

  @Override
  public Optional<OwnerSummary> owner(MemoryScope owner) {
    return Names.journal(owner.owner()).startsWith(prefix)
        ? summary(owners.settled(owner))
        : Optional.empty();
  }

  @Override
  public Slice<String> tenants(int limit) {
    return tenantsAfter("", limit);
  }

  @Override
  public Slice<String> tenants(int limit, String cursor) {
    return tenantsAfter(checked(cursor), limit);
  }

  @Override
  public Tally purge(Instant before, ProgressListener listener) {
    return erasure.purge(
        prefix, requireNonNull(before, "before"), requireNonNull(listener, "listener"));
  }

  @Override
  public NotesResult takeNotes(ProgressListener listener) {
    return noting.apply(owners.names(prefix), requireNonNull(listener, "listener"));
  }

  @Override
  public NotesResult takeNotes(MemoryScope owner, ProgressListener listener) {
    String name = Names.journal(owner.owner());
    return noting.apply(
        name.startsWith(prefix) ? List.of(name) : List.of(), requireNonNull(listener, "listener"));
  }

  @Override
  public BulkLoader loader() {
    return loader.anew();
  }

  @Override
  public Maintenance maintenance() {
    if (!prefix.isEmpty()) {
      throw new IllegalStateException(
          "Maintenance covers all tenants. Call it on admin() itself, not on one tenant.");
    }
    return maintenance.get();
  }

  private Slice<OwnerSummary> ownersAfter(String cursor, int limit) {
    return page(
        cursor,
        Limits.pageSize(limit, "owners"),
        name -> summary(owners.byName(name)).map(found -> Map.entry(name, found)));
  }

  /** Reads one owner of each tenant to learn its id, and then skips that tenant's other owners. */
  private Slice<String> tenantsAfter(String cursor, int limit) {
    String withoutTenant = Names.tenantPrefix("");
    return page(
        cursor,
        Limits.pageSize(limit, "tenants"),
        name ->
            name.startsWith(withoutTenant)
                ? Optional.empty()
                : summary(owners.byName(name))
                    .flatMap(found -> found.owner().tenant())
                    .map(tenant -> Map.entry(Names.tenantPrefix(tenant) + "~", tenant)));
  }

  /**
   * Fills a page. For a journal's name, {@code read} returns the cursor after its item and the
   * item, or nothing to leave it out.
   */
  private <T> Slice<T> page(
      String cursor, int limit, Function<String, Optional<Map.Entry<String, T>>> read) {
    owners.trySettle(prefix);
    List<Map.Entry<String, T>> found = new ArrayList<>();
    String after = cursor;
    int batch = Math.max(LEAST_BATCH, limit + 1);
    List<String> names;
    do {
      names = owners.store().journals(prefix, after, batch);
      for (String name : names) {
        if (found.size() <= limit && name.compareTo(after) > 0) {
          Optional<Map.Entry<String, T>> item =
              Names.isOfOwner(name) ? read.apply(name) : Optional.empty();
          item.ifPresent(found::add);
          after = item.map(Map.Entry::getKey).orElse(name);
        }
      }
    } while (found.size() <= limit && names.size() == batch);
    return ListSlice.of(found, limit);
  }

  private static Optional<OwnerSummary> summary(OwnerJournal journal) {
    journal.catchUp();
    return journal.readRegardless(
        state ->
            state
                .owner()
                .filter(any -> !state.isWhole() || !Eraser.sizeOf(state).equals(Counts.NONE))
                .map(
                    owner ->
                        new Summary(
                            owner, Eraser.sizeOf(state), lastActivity(state), state.isWhole())));
  }

  private static Optional<Instant> lastActivity(OwnerState state) {
    return Stream.concat(
            state.episodes().bySerial().values().stream().map(Episode::time),
            state.facts().changes().values().stream().map(FactChange::agedFrom))
        .max(Comparator.naturalOrder());
  }

  private static String checked(String cursor) {
    if (!CURSOR.matcher(cursor).matches()) {
      throw Limits.badCursor(cursor);
    }
    return cursor;
  }
}
