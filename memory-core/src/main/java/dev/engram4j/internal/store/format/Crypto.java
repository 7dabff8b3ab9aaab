package dev.engram4j.internal.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.EngramException;
import dev.engram4j.spi.KeyProvider;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * AES-GCM under one journal's keys. Each payload is bound to its address, so that whoever can write
 * to the store still cannot move it to another slot or owner.
 */
public final class Crypto {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final @Nullable KeyProvider provider;
  private final Map<String, SecretKey> keys = new ConcurrentHashMap<>(2);

  /** The ids of the keys that have opened something. */
  private final Set<String> proven = ConcurrentHashMap.newKeySet(2);

  public Crypto(@Nullable KeyProvider provider) {
    this.provider = provider;
  }

  public boolean isOn() {
    return provider != null;
  }

  public byte[] encrypt(String keyId, String address, byte[] plain) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    SecretKey key = keys.computeIfAbsent(keyId, provider()::getOrCreate);
    try {
      Cipher cipher = cipher(Cipher.ENCRYPT_MODE, key, nonce, address);
      byte[] sealed = Arrays.copyOf(nonce, NONCE_BYTES + cipher.getOutputSize(plain.length));
      cipher.doFinal(plain, 0, plain.length, sealed, NONCE_BYTES);
      return sealed;
    } catch (GeneralSecurityException e) {
      throw unusable(keyId, e);
    }
  }

  public byte[] decrypt(String keyId, String address, byte[] sealed) {
    SecretKey key =
        keys.computeIfAbsent(keyId, id -> provider().find(id).orElseThrow(() -> missing(id)));
    if (sealed.length < NONCE_BYTES + TAG_BITS / 8) {
      throw new DamageException("is cut short");
    }
    try {
      byte[] plain =
          cipher(Cipher.DECRYPT_MODE, key, sealed, address)
              .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      proven.add(keyId);
      return plain;
    } catch (AEADBadTagException e) {
      if (proven.contains(keyId)) {
        throw new DamageException("was altered or moved, since its key opens other records");
      }
      keys.remove(keyId);
      throw EngramException.permanent(
          "Wrong key: the key "
              + keyId
              + " does not open what was stored under that id, or the data was altered. Use the keys that this store was written with.",
          e);
    } catch (GeneralSecurityException e) {
      throw unusable(keyId, e);
    }
  }

  /** Drops the keys from the heap. */
  void forgetKeys() {
    keys.clear();
  }

  void destroy(String keyId) {
    keys.remove(keyId);
    if (provider != null) {
      provider.destroy(keyId);
    }
  }

  private KeyProvider provider() {
    if (provider == null) {
      throw EngramException.permanent(
          "This store is encrypted, and no keys were given. Open it with the key provider that it was written with.",
          null);
    }
    return provider;
  }

  private static Cipher cipher(int mode, SecretKey key, byte[] nonce, String address)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
    cipher.updateAAD(address.getBytes(UTF_8));
    return cipher;
  }

  private static EngramException missing(String keyId) {
    return EngramException.permanent(
        "Wrong or missing key: the key provider has no key "
            + keyId
            + ". It was destroyed, or these are not the keys that this store was written with.",
        null);
  }

  private static EngramException unusable(String keyId, GeneralSecurityException cause) {
    return EngramException.permanent(
        "The key " + keyId + " is not an AES key of 128, 192 or 256 bits.", cause);
  }
}
