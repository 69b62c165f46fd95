package dev.joingate.soak;

import java.util.function.Consumer;

/** What can befall one machine, and whether its open streams may be cut while it lasts. */
@SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
enum Fault {
  POWER_CUT(true, Machine::powerOff, Machine::powerOn),
  FREEZE(true, Machine::freeze, Machine::thaw),
  APISERVER_CRASH(true, m -> m.apiserver().stop(), m -> m.apiserver().restart()),
  APISERVER_NOT_READY(true, m -> m.apiserver().failing("etcd"), m -> m.apiserver().ready()),
  ETCD_CRASH(true, m -> m.etcd().stop(), m -> m.etcd().restart()),
  ETCD_CUT_OFF(true, m -> m.etcd().cutOff(true), m -> m.etcd().cutOff(false)),
  FOREIGN_CLUSTER(
      true, m -> m.etcd().clusterId(Machine.CLUSTER + 1), m -> m.etcd().clusterId(Machine.CLUSTER)),
  SUPERVISOR_CRASH(false, m -> m.supervisor().stop(), m -> m.supervisor().restart());

  final boolean cuts;
  final Consumer<Machine> begin;
  final Consumer<Machine> end;

  Fault(boolean cuts, Consumer<Machine> begin, Consumer<Machine> end) {
    this.cuts = cuts;
    this.begin = begin;
    this.end = end;
  }
}
