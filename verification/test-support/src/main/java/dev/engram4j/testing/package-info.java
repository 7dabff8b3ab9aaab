/** What the tests of several modules share: fresh stores, injected faults and a clock. */
package dev.engram4j.testing;
