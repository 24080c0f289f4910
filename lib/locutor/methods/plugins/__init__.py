"""Users' own methods: loading their files, and adapting plain functions and classes to the contracts."""
