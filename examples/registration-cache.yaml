# Registering memory costs a CREATE_MKEY, so middleware keeps registrations in a cache.
version: 1
title: A registration cache
show: [service, command]
hosts:
  alice:
    memory:
      a: {size: 64KiB, registered: false}
      b: {size: 4KiB, registered: false}
    tags:
      tag: {cache: 1}
steps:
  - register: {of: a, name: whole, hit: false}
  - let: {name: before, value: $alice.commands}
  - note: A range inside a registered one is a hit, and costs no command, even once its users have gone.
  - register: {of: {at: a, offset: 4KiB, length: 100}, name: part, hit: true}
  - destroy: part
  - destroy: whole
  - register: {of: a, name: whole, hit: true}
  - destroy: whole
  - expect_value: {value: $alice.commands, equals: $before}
  - note: This cache keeps one unused entry, so releasing b evicts a.
  - register: {of: b, name: other, hit: false}
  - destroy: other
  - register: {of: a, name: whole, hit: false}
  - destroy: whole
  - note: Freed memory is never served again, although its address may be.
  - destroy: a
  - create: a
  - register: {of: a, name: whole, hit: false}
  - note: Read-only registrations have a cache of their own.
  - register: {of: a, read_only: true, hit: false}
  - destroy: whole
  - flush_cache: alice
  - register: {of: a, hit: false}
