void main()
{
#ifdef ALPHA_TEST
    surface_color();
#endif
}
