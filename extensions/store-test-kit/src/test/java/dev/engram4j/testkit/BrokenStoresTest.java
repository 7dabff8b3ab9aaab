package dev.engram4j.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.store.MapStore;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.text.Collator;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Each store here differs from one that passes by a single, likely mistake. */
class BrokenStoresTest {
  @Test
  void anAppendThatChecksAndThenWritesIsCaught() {
    CountDownLatch checked = new CountDownLatch(2);
    assertCaught(
        StoreContract::racingAppendsAfterOnePositionHaveOneWinner,
        new MapStore() {
          @Override
          @SuppressWarnings("UnsynchronizedOverridesSynchronized")
          public boolean append(String journal, Position after, byte[] payload) {
            boolean isFree = read(journal, after.sequence() + 1, 1).isEmpty();
            checked.countDown();
            try {
              checked.await();
            } catch (InterruptedException e) {
              throw new IllegalStateException(e);
            }
            append(journal, after.sequence() + 1, payload);
            return isFree;
          }
        });
  }

  @Test
  void refusingARepeatedAppendIsCaught() {
    assertCaught(
        contract -> contract.aTakenSlotAcceptsOnlyARepeatOfItsPayload(1),
        new MapStore() {
          @Override
          public synchronized boolean append(String journal, long sequence, byte[] payload) {
            return slots(journal).putIfAbsent(sequence, payload) == null;
          }
        });
  }

  @Test
  void anAppendThatIgnoresTheStampIsCaught() {
    assertCaught(
        contract -> contract.aPositionIsReadAndAppendedAfterOnlyWhileItsCommitIsThere(10),
        new MapStore() {
          @Override
          public synchronized boolean append(String journal, Position after, byte[] payload) {
            return slots(journal).containsKey(after.sequence())
                && append(journal, after.sequence() + 1, payload);
          }
        });
  }

  @Test
  void aReadThatIgnoresTheStampIsCaught() {
    assertCaught(
        StoreContract::aPositionOutlivesAnOverwriteThatKeepsItsStampAndNoOther,
        new MapStore() {
          @Override
          public Optional<List<byte[]>> read(String journal, Position after, int limit) {
            return Optional.of(read(journal, after.sequence() + 1, limit));
          }
        });
  }

  @Test
  void skippingHolesIsCaught() {
    assertCaught(
        StoreContract::aPageThatEndsInAHoleIsFull,
        new MapStore() {
          @Override
          public synchronized List<byte[]> read(String journal, long from, int limit) {
            return slots(journal).tailMap(from).values().stream().limit(limit).toList();
          }
        });
  }

  @Test
  void anOverwriteThatInsertsIsCaught() {
    assertCaught(
        StoreContract::overwritingAFreeSlotLeavesItFree,
        new MapStore() {
          @Override
          public synchronized void overwrite(String journal, Map<Long, byte[]> payloads) {
            slots(journal).putAll(payloads);
          }
        });
  }

  @Test
  void keepingErasedBytesIsCaught() {
    assertCaught(
        StoreContract::whatOneMemoryErasesIsGoneFromAnotherAndFromTheStore,
        new MapStore() {
          @Override
          public synchronized void overwrite(String journal, Map<Long, byte[]> payloads) {}
        });
  }

  @Test
  void replacingABlobIsCaught() {
    assertCaught(
        contract -> contract.aBlobKeepsItsFirstValueUntilItIsDeleted(10),
        new MapStore() {
          @Override
          public synchronized void putBlobs(String journal, Map<String, byte[]> values) {
            blobsOf(journal).putAll(values);
          }
        });
  }

  @Test
  void cuttingAPayloadAtSixteenMebibytesIsCaught() {
    assertCaught(
        StoreContract::seventeenMebibytesFitInACommitAndInABlob,
        new MapStore() {
          @Override
          public synchronized boolean append(String journal, long sequence, byte[] payload) {
            return super.append(
                journal, sequence, Arrays.copyOf(payload, Math.min(payload.length, 16 << 20)));
          }
        });
  }

  @Test
  void sortingByALanguagesRulesIsCaught() {
    assertCaught(
        StoreContract::journalsAreListedPageByPageInTheOrderOfTheirCharacters,
        new MapStore() {
          @Override
          public synchronized List<String> journals(String prefix, String after, int limit) {
            return super.journals(prefix, after, Integer.MAX_VALUE).stream()
                .sorted(Collator.getInstance(Locale.ENGLISH))
                .limit(limit)
                .toList();
          }
        });
  }

  @Test
  void instancesThatShareNothingAreCaught() {
    assertCaught(StoreContract::aMemoryRecallsItsEpisodesAndFactsAfterARestart, MapStore::new);
    assertCaught(StoreContract::anInstanceThatHasReadSeesEveryLaterWriteOfAnother, MapStore::new);
  }

  private static void assertCaught(ThrowingConsumer<StoreContract> test, Store broken) {
    assertCaught(test, () -> broken);
  }

  private static void assertCaught(ThrowingConsumer<StoreContract> test, Supplier<Store> broken) {
    StoreContract contract =
        new StoreContract() {
          @Override
          protected Supplier<Store> freshStore() {
            return broken;
          }
        };
    contract.openStore();

    assertThatThrownBy(() -> test.accept(contract)).isInstanceOf(AssertionError.class);
  }
}
