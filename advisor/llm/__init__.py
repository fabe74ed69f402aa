"""Language models behind one interface. A vendor's SDK is imported only when it is configured."""
